// Elements and numbers. Strings only ever become text nodes, so no name is read as markup.

const byId = (id) => document.getElementById(id);

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

function figure(value, digits = 4) {
  const short = Number(value.toPrecision(digits)), size = Math.abs(short);
  const isPlain = size === 0 || (size >= 1e-3 && size < Math.max(1e5, 10 ** digits));
  return (isPlain ? String(short) : short.toExponential()).replaceAll("-", "−");
}

/** The significant digits that tell a number from one that is `step` away. */
function digitsFor(value, step) {
  const magnitude = (number) => Math.floor(Math.log10(Math.abs(number)));
  return clamp(1 + magnitude(value) - magnitude(step) || 1, 1, 17);
}

const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
