// The plan: areas and links over a picture, and the tools that draw them with a pointer or the keyboard.
import * as geometry from "terminal_geometry";

const { between, distance, minus, plus } = geometry;

const REACH_PX = 9;
const LEAST_DRAG_PX = 4;
const LETTER_PX = 6.8;
const MOST_HANDLES = 60;
const FIRST_VIEW = [[0, 0], [120, 80]];
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };
const TOOLS = {
  select: { label: "Select", help: "Click an area to select it, and then drag it or its handles. Drag elsewhere to look around." },
  rectangle: { label: "Rectangle", help: "Drag from one corner of the area to the opposite one, or click both." },
  outline: { label: "Outline", help: "Click each corner of the area, and then the first or the last one again." },
  link: { label: "Link", help: "Click one area, and then the other." },
  one_way: { label: "One-way link", help: "Click the area from which it leads, such as a checkpoint, and then the other." },
  scale: { label: "Mark a length", help: "Click both ends of something on the picture whose length you know.", needsPicture: true },
  move_picture: { label: "Move the picture", help: "Click a point of the picture, and then where it belongs.", needsPicture: true },
};

export default {
  props: { plan: Object, picture: Object, selected: Number, address: String },
  inject: ["editor"],
  template: `
    <div class="plan">
      <div class="tools" role="group" aria-label="Tools">
        <button v-for="(own, name) in tools" type="button" :aria-pressed="tool === name" @click="take(name, $event)">{{ own.label }}</button>
      </div>
      <div class="canvas">
        <svg ref="canvas" tabindex="0" role="application" aria-label="Plan of the terminal" aria-describedby="plan-help plan-keys" :class="'tool-' + tool"
          @pointerdown="press" @pointermove="drag" @pointerup="release" @pointercancel="forget" @dblclick="removeCorner"
          @wheel.prevent="zoom(Math.exp(-$event.deltaY / 400), pointOf($event))" @keydown="key" @keyup="finishNudging" @blur="finishNudging">
          <image v-if="picture?.address" :href="picture.address" preserveAspectRatio="none" v-bind="pictureBox" />
          <polygon v-for="area in areas" :key="area.position" :data-area="area.id" :points="listed(area.corners)"
            :class="{ 'is-selected': area.position === selected, 'is-guessed': !area.has_outline }" />
          <g v-for="link in plan.links" class="link">
            <polyline :points="listed(link.ends)" />
            <path v-if="link.one_way" d="M7 0L-5 6V-6z" :transform="arrowOn(link.ends)" />
          </g>
          <text v-for="label in labels" :x="label.at[0]" :y="label.at[1]">{{ label.words }}</text>
          <circle v-for="handle in handles" :class="handle.isNew ? 'new-corner' : 'corner'" :r="handle.isNew ? 4 : 6" v-bind="circleAt(handle.point)" />
          <polyline v-if="marks.length" class="sketch" :points="listed(sketch)" />
          <circle v-for="mark in marks" class="corner" r="4" v-bind="circleAt(mark)" />
          <path v-if="cursor && (tool !== 'select' || isByKeyboard)" class="cursor" d="M-11 0H11M0 -11V11" :transform="'translate(' + pixel(cursor) + ')'" />
          <g class="ruler" :transform="'translate(12 ' + (size[1] - 12) + ')'">
            <path :d="'M0 -5V0H' + rulerM * pixelsAMetre + 'V-5'" />
            <text x="4" y="-7">{{ rulerM }} m</text>
          </g>
        </svg>
        <span class="zoom">
          <button type="button" aria-label="Zoom in" @click="zoom(1.5)">+</button>
          <button type="button" aria-label="Zoom out" @click="zoom(1 / 1.5)">−</button>
          <button type="button" @click="showAll">Show all</button>
        </span>
        <span class="reading" :aria-live="isByKeyboard ? 'polite' : 'off'">{{ reading }}</span>
        <p v-if="isEmpty" class="first-step card">
          <span>Draw the first area with Rectangle or Outline, or <a :href="address + '/file'">start from a floor plan, a template or a terminal file</a>.</span>
        </p>
        <form v-if="tool === 'scale' && marks.length === 2" class="scale card" @submit.prevent="scale('scale')">
          <label class="field"><span>This length in metres</span><input ref="length" v-model="length" type="text" inputmode="decimal"></label>
          <div class="actions">
            <button class="main">Scale the picture</button>
            <button v-if="plan.areas.length" type="button" @click="scale('scale_all')">Scale the areas with it</button>
          </div>
        </form>
      </div>
      <p id="plan-help" class="quiet">{{ help }}</p>
      <div class="actions">
        <details>
          <summary>Keys</summary>
          <p id="plan-keys">
            The arrow keys move the cross, or the selected area, and with Shift ten times as far. Enter clicks at the cross, and Escape lets go.
            + and − zoom, and Delete removes the selected area. A double click removes a corner, and Alt moves one of a rectangle's alone.
            The corners can also be typed under “More about this area”.
          </p>
        </details>
        <button v-if="selected !== null" type="button" @click="redraw($event)">Draw its outline anew</button>
        <button v-if="picture" type="button" @click="editor.ask({ action: 'remove_picture' })">Take the picture away</button>
      </div>
    </div>
  `,
  data: () => ({
    tool: "select",
    size: [800, 500],
    middle: [60, 40],
    pixelsAMetre: 5,
    frame: null, // the corners of what fills the canvas at any size, until the user zooms or looks around
    cursor: null,
    isByKeyboard: false,
    marks: [], // the points that the tool has been given so far
    redrawn: null, // the row of the area that gets the next outline, if that is not a new area
    grip: null, // what the pointer holds
    preview: null, // the selected area's corners, until the server has them
    nudge: null,
    length: "",
  }),
  computed: {
    tools() {
      return Object.fromEntries(Object.entries(TOOLS).filter(([, own]) => this.picture || !own.needsPicture));
    },
    help() {
      const isGuessed = this.tool === "select" && this.plan.areas.some((area) => !area.has_outline);
      return TOOLS[this.tool].help + (isGuessed ? " A dashed square stands for an area without an outline." : "");
    },
    isEmpty() {
      return !this.plan.areas.length && !this.picture && this.tool === "select";
    },
    areas() {
      return this.plan.areas.map((area) => (this.preview && area.position === this.selected ? { ...area, corners: this.preview } : area));
    },
    selection() {
      return this.plan.areas.find((area) => area.position === this.selected);
    },
    handles() {
      const corners = this.tool === "select" ? (this.preview ?? this.selection?.corners ?? []) : [];
      const inView = corners.map((point, number) => ({ point, number })).filter(({ point }) => this.isInView(point));
      const further = geometry.walls(corners).map((wall, number) => ({ point: between(...wall), number: number + 1, isNew: true, wall }));
      const roomy = further.filter(({ wall }) => distance(...wall) * this.pixelsAMetre > 4 * REACH_PX);
      return inView.length > MOST_HANDLES ? [] : [...inView, ...roomy];
    },
    labels() {
      const placed = [];
      const overlaps = (a, b) => Math.abs(a.at[0] - b.at[0]) < (a.width + b.width) / 2 && Math.abs(a.at[1] - b.at[1]) < 14;
      for (const area of this.plan.areas) {
        const [low, high] = geometry.bounds(area.corners);
        const fits = area.name && area.name.length * LETTER_PX < (high[0] - low[0]) * this.pixelsAMetre;
        const words = fits ? area.name : area.id;
        const tries = [0, -15, 15].map((down) => ({ words, width: words.length * LETTER_PX, at: plus(this.pixel(area.centre), [0, down]) }));
        placed.push(...tries.filter((label) => !placed.some((other) => overlaps(label, other))).slice(0, 1));
      }
      return placed;
    },
    sketch() {
      const isFinished = this.tool === "scale" && this.marks.length === 2;
      if (isFinished || !this.cursor) return this.marks;
      return this.tool === "rectangle" ? [...geometry.rectangle(this.marks[0], this.cursor), this.marks[0]] : [...this.marks, this.cursor];
    },
    reading() {
      if (!this.cursor || (this.tool === "scale" && this.marks.length)) return "";
      const metres = (number) => `${Number(number.toFixed(1))} m`;
      if (!this.marks.length) return `${this.areaAt(this.cursor)?.id ?? ""} ${metres(this.cursor[0])} east, ${metres(this.cursor[1])} north`;
      const sides = minus(this.cursor, this.marks[0]).map(Math.abs);
      return this.tool === "rectangle" ? sides.map(metres).join(" by ") : metres(distance(this.cursor, this.marks.at(-1)));
    },
    pictureBox() {
      const [x, y] = this.pixel([this.picture.left_m, this.picture.top_m]);
      return { x, y, width: this.picture.width_m * this.pixelsAMetre, height: this.picture.height_m * this.pixelsAMetre };
    },
    rulerM() {
      return geometry.roundLength(70 / this.pixelsAMetre);
    },
    stepM() {
      return Math.max(0.01, geometry.roundLength(3 / this.pixelsAMetre));
    },
    // A tab keeps its view over a reload, for as long as it shows the same things.
    kept() {
      const shown = [this.plan.areas.map((area) => area.id), this.picture?.path];
      return { shown: JSON.stringify(shown), view: { middle: this.middle, pixelsAMetre: this.pixelsAMetre, frame: this.frame } };
    },
  },
  watch: {
    kept(view) {
      sessionStorage.setItem(this.address, JSON.stringify(view));
    },
    picture(picture) {
      if (!picture && TOOLS[this.tool].needsPicture) this.take("select");
    },
  },
  mounted() {
    this.measure();
    this.observer = new ResizeObserver(this.measure);
    this.observer.observe(this.$refs.canvas);
    const kept = JSON.parse(sessionStorage.getItem(this.address));
    if (kept?.shown === this.kept.shown) Object.assign(this, kept.view);
    else this.showAll();
    if (this.picture && !this.picture.is_scaled) this.tool = "scale";
  },
  unmounted() {
    this.observer.disconnect();
  },
  methods: {
    measure() {
      const box = this.$refs.canvas.getBoundingClientRect();
      this.size = [box.width, box.height];
      if (!this.frame || !box.width) return;
      const [low, high] = this.frame;
      this.middle = between(low, high);
      this.pixelsAMetre = 0.9 * Math.min(...minus(high, low).map((side, axis) => this.size[axis] / side));
    },
    pixel(point) {
      const [east, north] = minus(point, this.middle);
      return [this.size[0] / 2 + east * this.pixelsAMetre, this.size[1] / 2 - north * this.pixelsAMetre];
    },
    pointOf(event) {
      const box = this.$refs.canvas.getBoundingClientRect();
      const pixels = [event.clientX - box.x - box.width / 2, box.y + box.height / 2 - event.clientY];
      return plus(this.middle, pixels.map((own) => own / this.pixelsAMetre));
    },
    isInView(point) {
      return this.pixel(point).every((own, axis) => own >= 0 && own <= this.size[axis]);
    },
    isUnder(event, point) {
      const reach = event.pointerType === "touch" ? 2 * REACH_PX : REACH_PX;
      return distance(point, this.pointOf(event)) * this.pixelsAMetre < reach;
    },
    listed(points) {
      return points.map(this.pixel).join(" ");
    },
    circleAt(point) {
      const [cx, cy] = this.pixel(point);
      return { cx, cy };
    },
    arrowOn([start, end]) {
      const [east, north] = minus(end, start);
      return `translate(${this.pixel(between(start, end, 0.55))}) rotate(${(-Math.atan2(north, east) * 180) / Math.PI})`;
    },
    areaAt(point) {
      return this.plan.areas.findLast((area) => geometry.contains(area.corners, point));
    },
    snapped(point, except) {
      if (!["rectangle", "outline", "select"].includes(this.tool)) return point;
      const others = this.plan.areas.filter((area) => area.has_outline && area.position !== except);
      const corners = [...others.flatMap((area) => area.corners), ...(this.tool === "outline" ? this.marks : [])];
      return geometry.snapped(point, corners, REACH_PX / this.pixelsAMetre, this.stepM);
    },

    zoom(factor, about = this.middle) {
      const pixelsAMetre = Math.min(Math.max(this.pixelsAMetre * factor, 0.01), 200);
      this.middle = between(about, this.middle, this.pixelsAMetre / pixelsAMetre);
      this.pixelsAMetre = pixelsAMetre;
      this.frame = null;
    },
    pan(by) {
      this.middle = plus(this.middle, by);
      this.frame = null;
    },
    showAll() {
      const points = this.plan.areas.flatMap((area) => area.corners);
      if (this.picture) {
        const { left_m, top_m, width_m, height_m } = this.picture;
        points.push([left_m, top_m], [left_m + width_m, top_m - height_m]);
      }
      this.frame = points.length ? geometry.bounds(points) : FIRST_VIEW;
      this.measure();
    },

    take(tool, event) {
      this.forget();
      this.tool = tool;
      const isByKeyboard = event?.detail === 0;
      if (isByKeyboard) this.$refs.canvas.focus();
    },
    redraw(event) {
      this.take("outline", event);
      this.redrawn = this.selected;
    },
    forget() {
      Object.assign(this, { marks: [], redrawn: null, grip: null, preview: null, nudge: null });
    },
    // Gives the tool a point, from a click or from Enter.
    mark(point) {
      if (this.tool === "select") return this.editor.select(this.areaAt(point)?.position ?? "");
      if (this.tool === "outline") return this.markCorner(point);
      const isLink = ["link", "one_way"].includes(this.tool);
      if (isLink && !this.areaAt(point)) return;
      this.marks = [...(this.marks.length === 1 ? this.marks : []), point];
      if (this.marks.length < 2) return;
      const [start, end] = this.marks;
      if (this.tool === "scale") return this.$nextTick(() => this.$refs.length.focus());
      if (this.tool === "rectangle") return this.draw(geometry.rectangle(start, end));
      this.marks = [];
      if (isLink) this.editor.ask({ action: this.tool, ends: [this.areaAt(start).id, this.areaAt(end).id] });
      else this.editor.ask({ action: this.tool, points: [minus(end, start)] });
    },
    markCorner(point) {
      const isAgain = this.marks.length && [this.marks[0], this.marks.at(-1)].some((own) => distance(own, point) < this.stepM / 2);
      if (!isAgain) this.marks.push(point);
      else if (this.marks.length > 2) this.draw(this.marks);
    },
    async draw(points) {
      const row = this.redrawn;
      this.forget();
      if (row !== null) {
        this.tool = "select";
        return this.editor.ask({ action: "reshape", location: ["areas", row], points });
      }
      await this.editor.ask({ action: "draw", points });
      if (!this.editor.view.refusal && !this.marks.length && !this.grip) this.editor.focusOnName();
    },
    async scale(action) {
      await this.editor.ask({ action, points: this.marks, entry: this.length });
      if (this.editor.view.refusal) return;
      this.length = "";
      this.take("select");
      this.showAll();
    },
    async change(action, points, begun) {
      await this.editor.ask({ action, location: ["areas", this.selected], points, begun });
      if (!this.grip && !this.nudge) this.preview = null;
    },

    press(event) {
      if (event.button === 2) return;
      const start = this.pointOf(event);
      const handle = this.handles.find(({ point }) => this.isUnder(event, point));
      const isOnSelection = this.tool === "select" && this.selection && this.areaAt(start) === this.selection;
      const draws = this.tool === "rectangle" && !this.marks.length;
      const holds = event.button ? "view" : handle ? "corner" : isOnSelection ? "area" : draws ? "rectangle" : "view";
      this.grip = { holds, start, handle, begun: this.editor.view.number, hasMoved: false };
      this.$refs.canvas.setPointerCapture(event.pointerId);
    },
    drag(event) {
      const point = this.pointOf(event);
      const grip = this.grip;
      this.isByKeyboard = false;
      this.cursor = this.snapped(point, grip?.holds === "corner" ? this.selected : undefined);
      if (!grip) return;
      grip.hasMoved ||= distance(point, grip.start) * this.pixelsAMetre > LEAST_DRAG_PX;
      if (!grip.hasMoved) return;
      if (grip.holds === "view") {
        this.pan(minus(grip.start, point));
      } else if (grip.holds === "rectangle") {
        this.marks = [this.snapped(grip.start)];
      } else if (grip.holds === "area") {
        grip.by = minus(point, grip.start).map((own) => geometry.onGrid(own, this.stepM));
        this.preview = this.selection.corners.map((corner) => plus(corner, grip.by));
      } else if (grip.handle.isNew) {
        this.preview = this.selection.corners.toSpliced(grip.handle.number, 0, this.cursor);
      } else {
        this.preview = geometry.withCorner(this.selection.corners, grip.handle.number, this.cursor, event.altKey);
      }
    },
    release(event) {
      const grip = this.grip;
      const point = this.pointOf(event);
      this.grip = null;
      if (!grip || event.button) return;
      if (!grip.hasMoved && grip.holds !== "corner") this.mark(this.tool === "select" ? point : this.snapped(point));
      else if (grip.holds === "rectangle") this.mark(this.snapped(point));
      else if (grip.holds === "area") this.change("move", [grip.by], grip.begun);
      else if (grip.holds === "corner" && grip.hasMoved) this.change("reshape", this.preview, grip.begun);
    },
    removeCorner(event) {
      const handle = this.handles.find(({ point, isNew }) => !isNew && this.isUnder(event, point));
      if (handle) this.change("reshape", this.selection.corners.toSpliced(handle.number, 1));
    },

    key(event) {
      if (event.ctrlKey || event.metaKey || event.altKey) return;
      this.isByKeyboard = true;
      if (!this.cursor || !this.isInView(this.cursor)) this.cursor = this.middle.map((own) => geometry.onGrid(own, this.stepM));
      if (event.key in ARROWS) this.step(ARROWS[event.key].map((own) => own * this.stepM * (event.shiftKey ? 10 : 1)));
      else if (["Enter", " "].includes(event.key)) this.mark(this.cursor);
      else if (["+", "=", "-"].includes(event.key)) this.zoom(event.key === "-" ? 1 / 1.5 : 1.5, this.cursor);
      else if (event.key === "Escape") this.letGo();
      else if (event.key === "Backspace" && this.marks.length) this.marks.pop();
      else if (event.key === "Delete" && this.selection) this.editor.ask({ action: "remove", location: ["areas", this.selected] });
      else return;
      event.preventDefault();
    },
    step(by) {
      this.cursor = plus(this.cursor, by).map((own) => Number(own.toFixed(2)));
      if (!this.isInView(this.cursor)) this.pan(by);
      if (this.tool !== "select" || !this.selection) return;
      this.nudge = plus(this.nudge ?? [0, 0], by);
      this.preview = (this.preview ?? this.selection.corners).map((corner) => plus(corner, by));
    },
    finishNudging() {
      if (!this.nudge) return;
      const by = this.nudge;
      this.nudge = null;
      this.change("move", [by]);
    },
    letGo() {
      if (this.marks.length || this.grip) this.forget();
      else if (this.tool !== "select") this.take("select");
      else this.editor.select("");
    },
  },
};
