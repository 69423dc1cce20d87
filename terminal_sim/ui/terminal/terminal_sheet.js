// The fields, groups and tables that workspace/terminal/sheets.py describes. They nest to any depth.
import Field from "terminal_field";

const RowTable = {
  components: { Field },
  props: { table: Object, level: Number },
  inject: ["editor"],
  template: `
    <p v-if="!table.rows.length && table.empty" class="quiet">{{ table.empty }}</p>
    <div v-if="table.rows.length" class="scrolls" ref="region">
      <table class="editable" :aria-label="table.name">
        <thead>
          <tr>
            <td v-if="table.shows_titles"></td>
            <th v-for="header in table.headers" scope="col">{{ header }}</th>
            <td></td>
          </tr>
        </thead>
        <tbody v-for="(row, number) in table.rows">
          <tr>
            <th v-if="table.shows_titles" scope="row">{{ row.title }}</th>
            <td v-for="cell in row.cells">
              <Field v-if="cell.type === 'field'" :field="cell" />
              <div v-else class="summary">{{ cell.words }}</div>
            </td>
            <td class="row-actions">
              <button v-if="row.has_details" type="button" :aria-label="'More about ' + row.name"
                :aria-expanded="row.details.length > 0" @click="ask('unfold', row)">{{ row.details.length ? "Less" : "More" }}</button>
              <button v-if="table.is_ordered" type="button" :disabled="!number" :aria-label="'Move ' + row.name + ' up'"
                title="Move up" @click="ask('move_up', row)">↑</button>
              <button type="button" :aria-label="'Remove ' + row.name" title="Remove" @click="remove(row)">×</button>
              <small v-if="row.given.length && !row.details.length" class="given" :title="row.given.join(', ')">Also set: {{ row.given.join(", ") }}</small>
            </td>
          </tr>
          <tr v-if="problemsOf(row).length || row.details.length">
            <td :colspan="table.headers.length + (table.shows_titles ? 2 : 1)" class="under-row">
              <div class="in-view">
                <p v-for="words in problemsOf(row)" class="problem">{{ words }}</p>
                <div v-if="row.details.length" class="sheet details"><Parts :parts="row.details" :level="level + 1" /></div>
              </div>
            </td>
          </tr>
        </tbody>
      </table>
    </div>
    <div class="adding" ref="adding">
      <label v-if="table.new_key" class="field"><span>{{ table.new_key.label }}</span><Field :field="table.new_key" takes-new /></label>
      <button v-else type="button" :aria-label="table.owner ? table.add + ' to ' + table.owner : null" @click="add">{{ table.add }}</button>
    </div>
  `,
  methods: {
    // A cell is too narrow for its problem, so that stands under the row.
    problemsOf(row) {
      return [...row.cells.filter((cell) => cell.problem).map((cell) => `${cell.label}: ${cell.problem}`), ...row.problems];
    },
    ask(action, row) {
      return this.editor.ask({ action, location: row.location });
    },
    async add() {
      await this.editor.ask({ action: "add", location: this.table.location, start: this.table.start });
      const lastRow = this.$refs.region?.querySelector("table").lastElementChild;
      lastRow?.querySelector("input, select")?.focus();
    },
    async remove(row) {
      await this.ask("remove", row);
      if (document.activeElement === document.body) this.$refs.adding?.querySelector("button, input, select").focus();
    },
  },
};

const Nested = {
  components: { RowTable },
  props: { part: Object, level: Number },
  template: `
    <component :is="canFold ? 'details' : 'section'" :open="canFold ? isOpen : null" class="nested"
      :class="{ 'is-list': part.is_list }" @toggle="isOpen = $event.target.open">
      <component v-if="part.label" :is="canFold ? 'summary' : 'h' + Math.min(level, 6)">{{ part.label }}</component>
      <div class="sheet">
        <p v-if="part.hint" class="quiet">{{ part.hint }}</p>
        <p v-for="words in part.problems" class="problem">{{ words }}</p>
        <RowTable v-if="part.type === 'table'" :table="part" :level="level" />
        <Parts v-else :parts="part.parts" :level="level + 1" />
      </div>
    </component>
  `,
  data() {
    return { canFold: Boolean(this.part.is_folded), isOpen: false };
  },
  watch: {
    "part.is_folded"(isFolded) {
      this.isOpen ||= !isFolded;
    },
  },
};

export const Parts = {
  components: { Field, Nested },
  props: { parts: Array, level: Number },
  template: `
    <div v-if="fields.length" class="field-grid">
      <div v-for="field in fields" :key="field.label" class="field" :class="'holds-' + field.control">
        <span aria-hidden="true">{{ field.label }}</span>
        <Field :field="field" />
        <small v-if="field.hint">{{ field.hint }}</small>
      </div>
    </div>
    <Nested v-for="part in nested" :part="part" :level="level" />
  `,
  computed: {
    fields() {
      return this.parts.filter((part) => part.type === "field");
    },
    nested() {
      return this.parts.filter((part) => part.type !== "field");
    },
  },
};

RowTable.components.Parts = Parts;
Nested.components.Parts = Parts;
