/** Stands in for an upload link at /u/code/. `answer` may return a response in place of the 201. */
export function mockLink(answer = (_put, _index) => undefined, filesLeft = 20) {
  const puts = [];
  let left = filesLeft;
  const addRoute = (routes) =>
    routes.put("/u/code/", async (c) => {
      const put = {
        ...c.req.query(),
        key: c.req.header("Idempotency-Key"),
        type: c.req.header("Content-Type"),
        referer: c.req.header("Referer"),
        body: Buffer.from(await c.req.arrayBuffer()),
      };
      const response = await answer(put, puts.push(put) - 1);
      return response ?? c.json({ kind: put.kind, filename: put.filename, files_left: --left }, 201);
    });
  return { puts, addRoute };
}

export const refusal = (status, message, headers = {}) =>
  Response.json({ error: "refused", message }, { status, headers });

export const pdf = (name = "receipt.pdf") => ({ name, mimeType: "application/pdf", buffer: Buffer.from("%PDF-1.4") });

/** A PNG of a vase. The grain keeps it from compressing, so its size follows its width. */
export async function photo(tab, name, width = 120) {
  const url = await tab.evaluate((width) => {
    const canvas = Object.assign(document.createElement("canvas"), { width, height: width * 0.75 });
    const context = canvas.getContext("2d");
    const grain = context.createImageData(canvas.width, canvas.height);
    let seed = 1;
    for (let i = 0; i < grain.data.length; i++) {
      seed = (seed * 48271) % 2147483647;
      grain.data[i] = i % 4 === 3 ? 255 : 180 + (seed % 60);
    }
    context.putImageData(grain, 0, 0);
    context.scale(width / 100, width / 100);
    context.fillStyle = "#2b5c9b";
    context.fill(new Path2D("M42 10h16l-3 14q24 16 4 42H41q-20-26 4-42z"));
    return canvas.toDataURL();
  }, width);
  return { name, mimeType: "image/png", buffer: Buffer.from(url.split(",")[1], "base64") };
}
