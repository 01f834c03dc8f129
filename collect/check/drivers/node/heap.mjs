// Brings V8's young generation to the state that it has in a long run.
import { getHeapSpaceStatistics } from "node:v8";

const youngBytes = () => getHeapSpaceStatistics().find((space) => space.space_name === "new_space")?.space_size ?? 0;

/**
 * Grows the young generation to its limit, and touches all of it. Left alone it doubles at a moment that differs from
 * process to process, and the page faults that follow can slow a whole short round by a fifth.
 */
export function warmHeap() {
  const block = Array(1024).fill(0.5);
  const blockBytes = 8 * block.length;
  let size = 0;
  while (youngBytes() > size) {
    size = youngBytes();
    const blocks = Math.ceil(size / blockBytes);
    // It grows only if objects survive. These outlive one collection, but not the second, which would move them to the old one.
    const live = Array(Math.ceil(blocks / 4));
    for (let i = 0; i < 2 * blocks; i++) live[i % live.length] = block.slice();
  }
}
