<template>
  <div class="stage">
    <svg :viewBox="view_box" :style="{ width: 100 * zoom + '%', height: 100 * zoom + '%' }" role="img" aria-label="Floor plan" @click="locate">
      <g v-html="below"></g>
      <g class="frame" v-html="frame"></g>
      <g v-html="above"></g>
    </svg>
    <div class="zoom">
      <button aria-label="Zoom in" :disabled="zoom >= 8" @click="zoom *= 2">+</button>
      <button aria-label="Zoom out" :disabled="zoom <= 1" @click="zoom /= 2">−</button>
    </div>
  </div>
</template>

<script>
const SHORTEST_FRAME_MS = 33;

module.exports = {
  data: () => ({ zoom: 1 }),
  mounted() {
    this.ask();
  },
  destroyed() {
    clearTimeout(this.timer);
  },
  watch: {
    is_playing() {
      this.ask();
    },
    clock() {
      this.ask();
    },
  },
  methods: {
    ask() {
      // The server works on the next frame while the browser paints this one.
      clearTimeout(this.timer);
      const tick = () => {
        this.asked = performance.now();
        if (this.is_playing) this.event_tick();
        this.timer = setTimeout(this.ask, 1000); // in case that one is lost
      };
      const early = (this.asked || 0) + SHORTEST_FRAME_MS - performance.now();
      if (this.is_playing) early > 0 ? (this.timer = setTimeout(tick, early)) : tick();
    },
    locate(click) {
      const at = new DOMPoint(click.clientX, click.clientY).matrixTransform(click.currentTarget.getScreenCTM().inverse());
      this.event_point([at.x, at.y]);
    },
  },
};
</script>
