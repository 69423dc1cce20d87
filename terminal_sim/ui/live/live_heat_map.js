// Areas against time. A run's panel is covered from the clock on, which the style sheet knows as --share-played.

export default {
  template: `
    <section class="heat-map">
      <h3>{{ picture.heading }}</h3>
      <template v-for="panel in picture.panels">
        <p class="title" v-if="picture.panels.length > 1">{{ panel.title }}</p>
        <ul><li v-for="area in picture.areas" :title="area">{{ area }}</li></ul>
        <div class="cells" :class="{ run: panel.is_run }">
          <img :src="panel.image" :alt="panel.title + ' heat map'">
        </div>
      </template>
      <div class="ticks">
        <span v-for="tick in picture.ticks" :style="{ left: 100 * tick.share + '%' }">{{ tick.time }}</span>
      </div>
      <img class="scale" :src="picture.scale" alt="Colour scale">
      <div class="marks"><span v-for="mark in picture.marks">{{ mark }}</span></div>
    </section>`,
  props: { picture: Object },
};
