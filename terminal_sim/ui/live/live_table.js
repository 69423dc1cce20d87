// A small table whose cells change often. It takes them as one value, and shows them as text.

export default {
  template: `
    <div class="scrolls" v-show="rows.length" tabindex="0" role="region" :aria-label="headers[0]">
      <table class="plain figures">
        <thead>
          <tr><th v-for="(header, column) in headers" scope="col" :class="kind(column)">{{ header }}</th></tr>
        </thead>
        <tbody>
          <tr v-for="row in rows"><td v-for="(cell, column) in row" :class="kind(column)">{{ cell }}</td></tr>
        </tbody>
      </table>
    </div>`,
  props: { headers: Array, rows: Array, text_columns: Number },
  methods: {
    kind(column) {
      return column < this.text_columns ? "words" : "number";
    },
  },
};
