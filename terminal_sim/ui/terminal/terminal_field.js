// One field of the terminal file: text, a choice, a switch, or a list of names.

// A longer list is drawn only while its field is in use, since a table may have hundreds of such fields.
const MOST_OPTIONS_ALWAYS_DRAWN = 40;
// No name can hold a line break.
const ANOTHER = "\n";

export default {
  props: { field: Object, takesNew: Boolean },
  inject: ["editor"],
  template: `
    <div class="control" :class="[field.control, { 'is-number': field.is_number }]">
      <ul v-if="field.names.length" class="chips">
        <li v-for="name in field.names">
          {{ (field.list === "area" && labelOf(name)) || name }}
          <button type="button" :aria-label="'Remove ' + name + ' from ' + field.name" @click="exclude(name)">×</button>
        </li>
      </ul>
      <input v-if="field.control === 'switch'" type="checkbox" v-bind="described" :checked="(shown || field.default) === 'true'"
        @change="commit(String($event.target.checked))">
      <select v-else-if="isChosen" ref="entry" v-bind="described" :value="shown" :class="{ 'is-blank': !shown }"
        @focus="isInUse = true" @pointerdown="isInUse = true" @keydown="browse" @blur="leaveList" @change="choose($event.target.value)">
        <option value="">{{ blankLabel }}</option>
        <option v-for="[value, label] in options" :key="value" :value="value">{{ label }}</option>
        <option v-if="field.is_open_ended" :value="another">Another…</option>
      </select>
      <input v-else ref="entry" type="text" autocomplete="off" v-bind="described" :value="shown" :inputmode="field.keyboard"
        :placeholder="isList ? 'Add…' : field.default" :data-typed="begun === null ? null : ''"
        @input="type($event.target.value)" @blur="finish" @keydown.enter="enter" @keydown.esc="forget">
      <p v-if="field.problem" :id="problemId" class="problem">{{ field.problem }}</p>
    </div>
  `,
  // `typed` is shown until the server has answered, and `begun` is the view in which the typing began.
  data: () => ({ typed: null, begun: null, isInUse: false, isBrowsing: false, typesAnother: false, another: ANOTHER }),
  computed: {
    isList() {
      return this.field.control === "names" || this.takesNew;
    },
    shown() {
      return this.typed ?? (this.isList ? "" : this.field.entry);
    },
    offered() {
      return this.editor.view.lists[this.field.list] ?? [];
    },
    isChosen() {
      return this.field.list && !this.typesAnother && (this.offered.length || !this.field.is_open_ended);
    },
    options() {
      const isWhole = this.isInUse || this.offered.length <= MOST_OPTIONS_ALWAYS_DRAWN;
      const options = this.offered.filter(([value]) => (isWhole || value === this.shown) && !this.field.names.includes(value));
      const isOffered = !this.shown || this.shown === ANOTHER || options.some(([value]) => value === this.shown);
      return isOffered ? options : [[this.shown, this.shown], ...options];
    },
    blankLabel() {
      if (this.isList) return "Add…";
      return this.labelOf(this.field.default) ?? this.field.default;
    },
    problemId() {
      return `problem-${this.$.uid}`;
    },
    described() {
      const problem = this.field.problem ? { "aria-invalid": true, "aria-describedby": this.problemId } : {};
      return { "aria-label": this.field.name, ...problem };
    },
  },
  methods: {
    labelOf(name) {
      return this.offered.find(([value]) => value === name)?.[1];
    },
    type(text) {
      this.typed = text;
      this.begun ??= this.editor.view.number;
    },
    forget() {
      this.typed = null;
      this.begun = null;
    },
    finish() {
      if (this.begun !== null) this.commit(this.typed);
      else if (this.typesAnother) this.forget();
      this.typesAnother = false;
    },
    enter() {
      const wasAnother = this.typesAnother;
      this.finish();
      if (wasAnother) this.$nextTick(() => this.$refs.entry.focus());
      else if (!this.isList) this.cellBelow()?.querySelector("input")?.select();
    },
    cellBelow() {
      const cell = this.$el.parentElement;
      const rows = cell.matches("td") ? cell.closest("tbody").nextElementSibling : null;
      return rows?.rows[0].cells[cell.cellIndex];
    },
    // The arrow keys step through a closed list, and each step counts as a change. Only Enter or leaving picks one.
    browse(event) {
      this.isBrowsing = !["Enter", "Tab", " "].includes(event.key) && !event.altKey;
      setTimeout(() => (this.isBrowsing = false));
      if (event.key === "Escape") this.forget();
      if (event.key === "Enter" && this.begun !== null) {
        event.preventDefault();
        this.pick(this.typed);
      }
    },
    leaveList() {
      if (this.begun !== null && !this.typesAnother) this.pick(this.typed);
    },
    choose(value) {
      this.type(value);
      if (!this.isBrowsing) this.pick(value);
    },
    pick(value) {
      if (value !== ANOTHER) return this.commit(value);
      this.typed = "";
      this.begun = null;
      this.typesAnother = true;
      this.$nextTick(() => this.$refs.entry.focus());
    },
    async commit(entry) {
      const request = { location: this.field.location, entry, begun: this.begun };
      this.begun = null;
      this.typed = this.isList ? "" : entry;
      if (this.isList ? entry.trim() : entry !== this.field.entry || this.editor.waiting.length) {
        const action = this.takesNew ? "add_key" : this.isList ? "include" : this.field.action;
        await this.editor.ask({ action, ...request });
      }
      if (this.begun === null) this.typed = null;
    },
    exclude(entry) {
      this.editor.ask({ action: "exclude", location: this.field.location, entry });
      this.$refs.entry.focus();
    },
  },
};
