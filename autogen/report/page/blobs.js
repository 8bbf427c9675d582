// Inflates the blobs that blobs.py has put in the page.
"use strict";

const ARRAYS = { uint32: Uint32Array, float32: Float32Array, float64: Float64Array };

/** Returns a blob's plain data, and its tables by name. A table is a list of columns. */
async function readBlob(name) {
  const packed = fromBase64(document.getElementById(`blob-${name}`).textContent);
  const stream = new Blob([packed]).stream().pipeThrough(new DecompressionStream("deflate"));
  const bytes = new Uint8Array(await new Response(stream).arrayBuffer());
  let offset = 4 + new DataView(bytes.buffer).getUint32(0, true);
  const [facts, shapes] = JSON.parse(new TextDecoder().decode(bytes.subarray(4, offset)));
  const tables = new Map();
  for (const [table, type, rows, columns] of shapes) {
    const size = rows * columns * ARRAYS[type].BYTES_PER_ELEMENT;
    tables.set(table, readTable(bytes.subarray(offset, (offset += size)), ARRAYS[type], rows, columns));
  }
  return { facts, tables };
}

function fromBase64(text) {
  if (Uint8Array.fromBase64) return Uint8Array.fromBase64(text);
  const binary = atob(text);
  const bytes = new Uint8Array(binary.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = binary.charCodeAt(i);
  return bytes;
}

/** Undoes `_residues`. */
function readTable(bytes, Type, rows, columns) {
  const plane = bytes.length / 4;
  const width = Type.BYTES_PER_ELEMENT / 4;
  const table = [];
  for (let at = 0, word = 0, slope = 0; table.length < columns; ) {
    const words = new Int32Array(rows * width);
    for (let half = 0; half < width; half++) {
      for (let row = 0; row < rows; row++, at++) {
        const zigzag = bytes[at] | (bytes[at + plane] << 8) | (bytes[at + 2 * plane] << 16) | (bytes[at + 3 * plane] << 24);
        slope = (slope + ((zigzag >>> 1) ^ -(zigzag & 1))) | 0;
        words[row * width + half] = word = (word + slope) | 0;
      }
    }
    table.push(new Type(words.buffer));
  }
  return table;
}

/** Returns how many of some rising numbers are at most `value`. */
function countUpTo(numbers, value) {
  let [low, high] = [0, numbers.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (numbers[middle] <= value) low = middle + 1;
    else high = middle;
  }
  return low;
}
