// One run's plan and tracks, fetched as the clock needs them, and who is where at a moment.

const COLUMNS = 11;
// The columns of a piece of track, as PIECE in workspace/live/tracks.py has them.
const [START_S, END_S, START_X, START_Y, END_X, END_Y, PASSENGER, SIZE, ACTIVITY, AREA, QUEUE] =
  Array(COLUMNS).keys();
const BLOCKS_AHEAD = 2;
const RETRY_MS = 1000;

export class Run {
  // `onLoad` is called whenever something has arrived.
  constructor(address, onLoad) {
    this.address = address;
    this.onLoad = onLoad;
    this.plan = null;
    this.blocks = new Map();
    this.asked = new Set();
  }

  // Returns whether a moment can be drawn. What it and the next ones lack is fetched.
  has(timeS) {
    if (!this.plan) {
      this.fetch("plan", async (response) => (this.plan = await response.json()));
      return false;
    }
    const first = this.blockOf(timeS);
    for (const number of this.blocks.keys()) {
      if (number < first - 1 || number > first + BLOCKS_AHEAD) this.blocks.delete(number);
    }
    if (this.asked.size > 1) return this.blocks.has(first); // a dragged slider asks for no pile of blocks
    for (let number = first; number <= first + BLOCKS_AHEAD; number++) {
      if (this.blocks.has(number)) continue;
      const keep = async (response) => this.blocks.set(number, new Float32Array(await response.arrayBuffer()));
      this.fetch(`tracks/${number}`, keep);
      break;
    }
    return this.blocks.has(first);
  }

  async fetch(part, keep) {
    if (this.asked.has(part)) return;
    this.asked.add(part);
    try {
      const response = await fetch(`${this.address}/${part}`);
      if (response.status !== 200) throw new Error("The server no longer has this run.");
      await keep(response);
    } catch {
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    }
    this.asked.delete(part);
    this.onLoad();
  }

  blockOf(timeS) {
    return Math.floor(this.within(timeS) / this.plan.block_s);
  }

  // A run that is shorter than the one beside it stands still at its ends.
  within(timeS) {
    return Math.min(Math.max(timeS, this.plan.start_s), this.plan.end_s);
  }

  // Calls `put(x, y, member, activity, passenger)` for everyone inside. Returns the people by area and queue.
  forEachPerson(timeS, put) {
    const number = this.blockOf(timeS);
    const pieces = this.blocks.get(number);
    const now = this.within(timeS) - number * this.plan.block_s;
    const inArea = new Int32Array(this.plan.areas.length);
    const inQueue = new Int32Array(this.plan.queues.length);
    for (let row = 0; row < pieces.length; row += COLUMNS) {
      const start = pieces[row + START_S];
      const end = pieces[row + END_S];
      if (now <= start || now > end) continue;
      const size = pieces[row + SIZE];
      const activity = pieces[row + ACTIVITY];
      const passenger = pieces[row + PASSENGER];
      const queue = pieces[row + QUEUE];
      inArea[pieces[row + AREA]] += size;
      if (queue >= 0) {
        const spots = this.plan.queues[queue];
        for (let member = 0; member < size; member++) {
          const [x, y] = spots[inQueue[queue]++ % spots.length];
          put(x, y, 0, activity, passenger);
        }
        continue;
      }
      const share = (now - start) / (end - start);
      const x = pieces[row + START_X] + share * (pieces[row + END_X] - pieces[row + START_X]);
      const y = pieces[row + START_Y] + share * (pieces[row + END_Y] - pieces[row + START_Y]);
      for (let member = 0; member < size; member++) put(x, y, member, activity, passenger);
    }
    return { inArea, inQueue };
  }

  // Returns how many lanes, desks or seats a facility has open.
  openAt(facility, timeS) {
    const now = Math.min(this.within(timeS), this.plan.end_s - 1);
    return facility.servers.findLast(([fromS]) => fromS <= now)[1];
  }
}
