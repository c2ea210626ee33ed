// Reads the arrays that packing.py wrote.

/** A copy of some JSON, with typed arrays in place of the packed ones. */
async function unpack(value) {
  if (value === null || typeof value !== "object") return value;
  if (value.packed) return READERS[value.packed](await inflate(value.text), value.digits);
  if (Array.isArray(value)) return Promise.all(value.map(unpack));
  const entries = await Promise.all(Object.entries(value).map(async ([key, part]) => [key, await unpack(part)]));
  return Object.fromEntries(entries);
}

async function inflate(text) {
  const letters = atob(text), bytes = new Uint8Array(letters.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = letters.charCodeAt(i);
  const stream = new Response(bytes).body.pipeThrough(new DecompressionStream("deflate"));
  return new Uint8Array(await new Response(stream).arrayBuffer());
}

const DECADES = 400;

// The bytes come in planes: the first of each number, then the second of each, and so on.
const READERS = {
  doubles(planes) {
    const bytes = new Uint8Array(planes.length), count = planes.length / 8;
    for (let i = 0; i < bytes.length; i++) bytes[i] = planes[(i & 7) * count + (i >> 3)];
    return new Float64Array(bytes.buffer);
  },

  integers(planes) {
    const count = planes.length >> 2, values = new Int32Array(count);
    for (let i = 0, sum = 0; i < count; i++) {
      const step = planes[i] | (planes[count + i] << 8) | (planes[2 * count + i] << 16) | (planes[3 * count + i] << 24);
      values[i] = sum = (sum + ((step >>> 1) ^ -(step & 1))) | 0;
    }
    return values;
  },

  /** Few of these are ever read, so each is worked out by `at`. */
  rounded(planes, digits) {
    const ranks = READERS.integers(planes), least = 10 ** (digits - 1);
    const at = (index) => {
      const rank = Math.abs(ranks[index]), decade = Math.floor(rank / (9 * least)) - DECADES;
      return Math.sign(ranks[index]) * (1 + (rank % (9 * least)) / least) * 10 ** decade;
    };
    return { length: ranks.length, at };
  },
};
