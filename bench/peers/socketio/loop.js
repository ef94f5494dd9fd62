// A fixed step that keeps its rate, which `setInterval(step, 1000 / 60)` does not.

export function everyTick(step) {
  let due = performance.now();
  (function run() {
    step();
    due = Math.max(due + 1000 / 60, performance.now() - 100);
    setTimeout(run, due - performance.now());
  })();
}
