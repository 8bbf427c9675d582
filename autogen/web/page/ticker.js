// The worker of frames.js. It waits for an answer, so ticks never pile up at a busy page.

onmessage = () => setTimeout(() => postMessage(null), 20);
postMessage(null);
