<template>
  <label class="upload" @dragover.prevent @drop.prevent="take($event.dataTransfer.files)">
    <span>{{ label }}</span>
    <input type="file" :accept="accept" :multiple="multiple" @change="take($event.target.files, $event.target)" />
    <span v-if="fault" role="alert" class="error--text">{{ fault }}</span>
  </label>
</template>

<script>
module.exports = {
  data: () => ({ fault: "" }),
  methods: {
    async take(chosen, input) {
      this.fault = "";
      for (const file of Array.from(chosen).slice(0, this.multiple ? undefined : 1)) {
        if (file.size > this.most_bytes) {
          this.fault = `${file.name} is larger than ${this.most_bytes / 1e6} MB. Cut it to fewer days.`;
        } else {
          this.event_file(file.name, [await file.arrayBuffer()]);
        }
      }
      if (input) input.value = ""; // so that a mended file of the same name can be chosen again
    },
  },
};
</script>
