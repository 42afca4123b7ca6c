// Undoes packing.py.

async function unpack({ width, packed }) {
  const text = atob(packed);
  const compressed = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) compressed[at] = text.charCodeAt(at);
  const inflated = new Blob([compressed]).stream().pipeThrough(new DecompressionStream("deflate"));
  const planes = new Uint8Array(await new Response(inflated).arrayBuffer());
  if (width === 1) return planes;
  const values = new Float64Array(planes.length / width);
  for (let place = 0; place < width; place++) {
    const worth = 256 ** place;
    for (let at = 0; at < values.length; at++) values[at] += planes[place * values.length + at] * worth;
  }
  return values;
}

export async function readContent() {
  const pending = [];
  const content = JSON.parse(document.getElementById("content").textContent, function (key, value) {
    if (value?.packed && value.width > 0) {
      pending.push(unpack(value).then((values) => Object.assign(this, { [key]: values })));
    }
    return value;
  });
  await Promise.all(pending);
  return content;
}
