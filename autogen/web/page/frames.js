// Runs a game's frames, also while nobody can see them.
//
// A hidden tab gets no animation frames, and its timers may fire only once a minute. A
// worker's timers are not slowed. So a worker keeps the game going, without drawing: the
// player stays connected, and there is nothing to catch up with when they come back.

// A covered window can also get no frames, and not count as hidden.
const STALLED_MS = 250;

// Calls `step(seconds, isVisible)` until it returns false, or throws.
export function runFrames(step) {
  return new Promise((resolve, reject) => {
    const ticker = new Worker(new URL("ticker.js", import.meta.url));
    let lastStep = performance.now();
    let lastFrame = lastStep;
    let isRunning = true;

    function run(now, isVisible) {
      if (!isRunning) return;
      const seconds = Math.max(now - lastStep, 0) / 1000;
      lastStep = Math.max(now, lastStep);
      try {
        isRunning = step(seconds, isVisible);
      } catch (error) {
        isRunning = false;
        reject(error);
      }
      if (!isRunning) {
        ticker.terminate();
        resolve();
      }
    }

    function frame(now) {
      run(now, true);
      lastFrame = performance.now();
      if (isRunning) requestAnimationFrame(frame);
    }

    ticker.onmessage = () => {
      const now = performance.now();
      if (document.hidden || now - lastFrame > STALLED_MS) run(now, false);
      ticker.postMessage(null);
    };
    requestAnimationFrame(frame);
  });
}
