// The frame of the screen Terminal: undo and redo, the plan or the tables, and what is still to do.
import { Parts } from "terminal_sheet";
import Plan from "terminal_plan";

const MOST_PROBLEMS_LISTED = 12;

export default {
  components: { Parts, Plan },
  props: { view: Object, answered: Number, address: String },
  emits: ["request"],
  template: `
    <div v-if="view" class="terminal-editor" :aria-busy="asked > answered">
      <div class="terminal-bar">
        <button type="button" :disabled="!view.undo" :title="view.undo && 'Undo ' + view.undo" @click="ask({ action: 'undo' })">Undo</button>
        <button type="button" :disabled="!view.redo" :title="view.redo && 'Redo ' + view.redo" @click="ask({ action: 'redo' })">Redo</button>
        <span role="status" class="state">{{ state }}</span>
        <button v-if="view.problems.length" type="button" class="as-link" @click="$refs.toDo.focus()">Show the list</button>
        <span v-if="view.undo" class="quiet last-step">Saved. Undo takes back {{ view.undo }}.</span>
      </div>
      <p v-if="view.unreadable" class="fault" role="alert">{{ view.unreadable }} Mend the file in a text editor, undo the last edit, or upload another file.</p>
      <div class="terminal-body" :class="{ 'with-plan': view.plan }">
        <Plan v-if="view.plan" :plan="view.plan" :picture="view.picture" :selected="view.selected" :address="address" />
        <div v-else class="sheet"><slot></slot><Parts :parts="view.parts" :level="2" /></div>
        <aside v-if="view.plan || view.problems.length">
          <section v-if="view.plan && view.plan.titles.length" class="sheet" ref="selection" aria-label="The selected area">
            <label class="field">
              <span>Selected area</span>
              <select aria-label="Selected area" :value="view.selected ?? ''" @change="select($event.target.value)">
                <option value="">None</option>
                <option v-for="(title, row) in view.plan.titles" :value="row">{{ title }}</option>
              </select>
            </label>
            <Parts :key="view.selected" :parts="view.parts" :level="2" />
            <button v-if="view.selected !== null" type="button" @click="ask({ action: 'remove', location: ['areas', view.selected] })">Remove this area</button>
          </section>
          <section v-if="view.problems.length" class="to-do" ref="toDo" tabindex="-1" aria-label="Still to do">
            <h2>Still to do</h2>
            <ul>
              <li v-for="problem in view.problems.slice(0, mostListed)">
                <a :href="address + '/' + problem.section">{{ problem.place }}</a>: {{ problem.words }}
              </li>
            </ul>
            <p v-if="view.problems.length > mostListed">There are {{ view.problems.length - mostListed }} more.</p>
            <button v-if="view.can_suggest" type="button" class="main" @click="ask({ action: 'suggest' })">Suggest the journeys</button>
          </section>
        </aside>
      </div>
      <div class="terminal-messages" :hidden="isDismissed">
        <p class="fault" role="alert">{{ view.refusal }}</p>
        <p class="notice" role="status">{{ view.notice }}</p>
        <button v-if="view.refusal || view.notice" type="button" @click="dismissed = message">Close</button>
      </div>
    </div>
  `,
  data: () => ({ asked: 0, waiting: [], dismissed: "", mostListed: MOST_PROBLEMS_LISTED }),
  provide() {
    return { editor: this };
  },
  computed: {
    state() {
      const count = this.view.problems.filter((problem) => !problem.is_advice).length;
      if (this.view.unreadable) return "The terminal file cannot be read.";
      if (!count) return "✓ The terminal is ready to simulate.";
      return `${count} ${count > 1 ? "things are" : "thing is"} still missing or wrong.`;
    },
    message() {
      return `${this.view.refusal}${this.view.notice}`;
    },
    isDismissed() {
      return this.message === this.dismissed;
    },
  },
  watch: {
    answered() {
      const done = this.waiting.filter(({ number }) => number <= this.answered);
      this.waiting = this.waiting.filter(({ number }) => number > this.answered);
      this.$nextTick(() => done.forEach(({ resolve }) => resolve()));
    },
    "view.selected"(row) {
      if (this.view.plan) history.replaceState(history.state, "", `${this.address}/plan${row === null ? "" : `/${row}`}`);
    },
    view(_, earlier) {
      if (!earlier) this.$nextTick(this.showFirstProblem);
    },
  },
  mounted() {
    addEventListener("keydown", this.undoByKeyboard);
    addEventListener("beforeunload", this.saveWhatIsTyped);
  },
  unmounted() {
    removeEventListener("keydown", this.undoByKeyboard);
    removeEventListener("beforeunload", this.saveWhatIsTyped);
  },
  methods: {
    // Sends a request. The promise is kept once the view shows its outcome.
    ask(request) {
      const number = ++this.asked;
      if (!["select", "unfold"].includes(request.action)) this.dismissed = "";
      this.$emit("request", { ...request, number, seen: this.view.number });
      return new Promise((resolve) => this.waiting.push({ number, resolve }));
    },
    select(row) {
      return this.ask({ action: "select", location: row === "" ? [] : ["areas", Number(row)] });
    },
    focusOnName() {
      const name = this.$refs.selection?.querySelector("input");
      name?.focus({ preventScroll: true });
      name?.select();
    },
    showFirstProblem() {
      if (!this.view.plan) this.$el.querySelector(".sheet :is([aria-invalid], .problem)")?.scrollIntoView({ block: "nearest" });
    },
    undoByKeyboard(event) {
      const key = event.key?.toLowerCase();
      const isTyping = event.target.matches?.("[data-typed], .q-field *, .scale input");
      if (!(event.ctrlKey || event.metaKey) || !["z", "y"].includes(key) || isTyping) return;
      event.preventDefault();
      this.ask({ action: key === "y" || event.shiftKey ? "redo" : "undo" });
    },
    saveWhatIsTyped() {
      document.activeElement?.blur();
    },
  },
};
