// The clock, its controls and the plan. The clock runs here, so no frame waits for the server.

import { Camera } from "live_camera";
import { Painter } from "live_painter";
import { symbol } from "live_symbols";
import { Run } from "live_tracks";

const REPORT_EVERY_MS = 1000;
const LONGEST_FRAME_MS = 250; // on a machine that cannot keep up, the clock slows
const ZOOM_STEP = 1.6;
const PAN_PIXELS = 60;
const PANS = { ArrowLeft: [1, 0], ArrowRight: [-1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };
const DAY_PARTS = { weekday: "short", day: "numeric", month: "short" };
const DAY = new Intl.DateTimeFormat("en-GB", { ...DAY_PARTS, timeZone: "UTC" });

export default {
  template: `
    <div class="stage" :aria-busy="busy">
      <div class="transport">
        <q-btn class="play" color="primary" no-caps unelevated :label="isPlaying ? 'Pause' : 'Play'"
          :disable="!period" @click="toggle" />
        <q-btn v-for="[label, minutes] in steps" :key="label" color="primary" no-caps outline :label="label"
          :disable="!period" @click="step(minutes)" />
        <span class="clock" ref="clock" role="timer"></span>
        <input type="range" ref="slider" aria-label="Time" step="60" :disabled="!period"
          :min="period?.start_s" :max="period?.end_s" @input="slide" @change="report(true)">
      </div>
      <div class="panes" :class="{ zoomed: zoom > 1 }" ref="panes">
        <figure v-for="(pane, side) in panes" :key="side">
          <figcaption>
            <b>{{ pane.title }}</b>
            <span v-for="words in delaysIn(pane)" :title="words">{{ words }}</span>
          </figcaption>
          <div class="picture">
            <canvas tabindex="0" role="application" aria-describedby="plan-keys"
              @pointerdown="camera.press($event)" @pointermove="point(side, $event)"
              @pointerup="click(side, $event)" @pointercancel="camera.release($event)"
              @wheel.prevent="wheel(side, $event)" @keydown="key(side, $event)"></canvas>
          </div>
        </figure>
        <div class="zoom" v-if="panes.length">
          <button aria-label="Zoom in" @click="zoomBy(1)">+</button>
          <button aria-label="Zoom out" :aria-disabled="zoom <= 1" @click="zoomBy(-1)">−</button>
        </div>
        <slot></slot>
      </div>
      <p id="plan-keys" class="quiet">
        Arrow keys move the plan, + and − zoom, Space plays, and Enter follows whoever is nearest to the cross.
      </p>
      <ul class="legend" aria-label="Legend">
        <li v-for="look in activities" :key="look.label"><img :src="look.image" alt="">{{ look.label }}</li>
        <li><span class="swatch closed"></span>Closed</li>
        <li class="shades">
          Floor for each person:
          <span v-for="shade in legend.shades">
            <span class="swatch" :style="{ background: shade.colour }"></span>{{ shade.label }}
          </span>
        </li>
      </ul>
    </div>`,

  props: {
    legend: Object,
    panes: Array, // each with its title, the address of its run, whom it follows, and its delays
    period: Object,
    activities_used: Array,
    speed: Number, // in minutes a second
    busy: Boolean, // the server is making other runs, so the clock waits
    jump: Object, // a time to go to. Each has another number.
  },

  data: () => ({
    isPlaying: false,
    minuteS: 0,
    zoom: 1,
    steps: [["Step 1 min", 1], ["Skip 30 min", 30]],
  }),

  computed: {
    activities() {
      const used = this.legend.activities.filter((_, number) => this.activities_used.includes(number));
      return used.map((look) => ({ ...look, image: symbol(look, 24).toDataURL() }));
    },
  },

  created() {
    // These change with every frame or are large, so Vue does not watch them.
    this.timeS = 0;
    this.runs = [];
    this.painters = [];
    this.reportedMs = this.frameMs = this.lastJump = 0;
    this.camera = new Camera(() => {
      this.zoom = this.camera.zoom;
      this.askForFrame();
    });
  },

  mounted() {
    this.resizing = new ResizeObserver(this.askForFrame);
    this.resizing.observe(this.$refs.panes);
    this.takeProps();
  },

  unmounted() {
    this.resizing.disconnect();
    cancelAnimationFrame(this.frameAsked);
  },

  watch: {
    panes: { handler: "takeProps", flush: "post" },
    jump: { handler: "takeProps", flush: "post" },
  },

  methods: {
    takeProps() {
      const known = (address) => this.runs.find((run) => run.address === address);
      this.runs = this.panes.map(({ address }) => known(address) ?? new Run(address, this.askForFrame));
      this.painters = [...this.$el.querySelectorAll("canvas")].map(
        (canvas) => this.painters.find((own) => own.canvas === canvas) ?? new Painter(canvas, this.legend),
      );
      if (this.jump && this.jump.number !== this.lastJump) {
        this.lastJump = this.jump.number;
        this.timeS = this.jump.time_s;
        this.isPlaying = false;
      }
      if (!this.period) this.isPlaying = false;
      this.askForFrame();
    },

    // The server asks for this before it makes a change.
    now() {
      return Math.floor(this.timeS);
    },

    report(isByHand) {
      this.reportedMs = performance.now();
      this.$emit("moved", { time_s: this.now(), is_by_hand: isByHand, jump: this.lastJump });
    },

    goTo(timeS) {
      this.timeS = Math.min(Math.max(timeS, this.period.start_s), this.period.end_s);
      this.askForFrame();
    },

    toggle() {
      if (!this.period) return;
      this.isPlaying = !this.isPlaying && this.timeS < this.period.end_s;
      this.frameMs = performance.now();
      this.goTo(this.now());
      this.report(true);
    },

    step(minutes) {
      this.isPlaying = false;
      this.goTo(60 * (Math.floor(this.timeS / 60) + minutes));
      this.report(true);
    },

    slide(event) {
      this.isPlaying = false;
      this.goTo(Number(event.target.value));
    },

    askForFrame() {
      this.frameAsked ||= requestAnimationFrame(this.frame);
    },

    frame(nowMs) {
      this.frameAsked = null;
      if (!this.period) return;
      if (this.isPlaying) this.advance(nowMs);
      this.showClock();
      if (!this.canDraw(this.timeS)) return;
      this.runs.forEach((run, side) => {
        const painter = this.painters[side];
        if (!painter.canvas.clientWidth || !painter.canvas.clientHeight) return;
        const drawn = painter.paint(run, this.timeS, this.camera, this.panes[side].followed);
        this.describe(painter.canvas, side, drawn);
      });
    },

    advance(nowMs) {
      const elapsedMs = Math.min(Math.max(nowMs - this.frameMs, 0), LONGEST_FRAME_MS);
      this.frameMs = nowMs;
      const nextS = this.timeS + (60 * this.speed * elapsedMs) / 1000;
      this.goTo(!this.busy && this.canDraw(nextS) ? nextS : this.timeS);
      this.isPlaying = this.timeS < this.period.end_s;
      if (!this.isPlaying || nowMs - this.reportedMs > REPORT_EVERY_MS) this.report(false);
    },

    canDraw(timeS) {
      return this.runs.map((run) => run.has(timeS)).every(Boolean);
    },

    showClock() {
      const { offsets, end_s: endS } = this.period;
      const offsetS = (offsets.findLast(([fromS]) => fromS <= this.timeS) ?? offsets[0])[1];
      const local = new Date(1000 * (this.now() + offsetS));
      const ending = this.timeS < endS ? "" : ", over";
      const words = `${DAY.format(local)} ${local.toISOString().slice(11, 19)}${ending}`;
      this.$refs.clock.textContent = words;
      const minuteS = 60 * Math.floor(this.timeS / 60);
      if (Number(this.$refs.slider.value) !== minuteS) this.$refs.slider.value = minuteS;
      if (this.minuteS !== minuteS || !this.isPlaying) this.$refs.slider.ariaValueText = words;
      this.minuteS = minuteS;
    },

    // Says in words what the picture shows, for those who cannot see it.
    describe(canvas, side, { people, closed }) {
      const closures = closed.length ? ` Closed: ${closed.join(", ")}.` : "";
      canvas.ariaLabel = `Plan of the terminal. ${this.panes[side].title}. People drawn: ${people}.${closures}`;
      canvas.dataset.time = this.timeS;
    },

    // Returns the latest news of each flight that has been delayed and is still due, the newest first.
    delaysIn(pane) {
      const known = pane.delays.filter((delay) => delay.start_s <= this.minuteS && this.minuteS < delay.end_s);
      return [...new Map(known.map((delay) => [delay.flight, delay.words])).values()].reverse();
    },

    zoomBy(steps) {
      this.camera.zoomBy(this.painters[0], ZOOM_STEP ** steps);
    },

    wheel(side, event) {
      const steps = Math.min(Math.max(-event.deltaY / 150, -1), 1);
      this.camera.zoomBy(this.painters[side], ZOOM_STEP ** steps, event.offsetX, event.offsetY);
    },

    point(side, event) {
      this.camera.drag(this.painters[side], event);
      event.target.title = this.painters[side].areaAt(event.offsetX, event.offsetY);
    },

    click(side, event) {
      if (!this.camera.release(event)) return;
      this.follow(side, this.painters[side].passengerAt(event.offsetX, event.offsetY));
    },

    key(side, event) {
      const painter = this.painters[side];
      if (event.ctrlKey || event.metaKey || event.altKey) return;
      if (event.key in PANS) this.camera.pan(painter, ...PANS[event.key].map((way) => way * PAN_PIXELS));
      else if (event.key === "+" || event.key === "=") this.zoomBy(1);
      else if (event.key === "-") this.zoomBy(-1);
      else if (event.key === " ") this.toggle();
      else if (event.key === "Enter") this.follow(side, painter.passengerInTheMiddle());
      else return;
      event.preventDefault();
    },

    follow(side, passenger) {
      if (passenger !== null) this.$emit("follow", { address: this.runs[side].address, passenger });
    },
  },
};
