import assert from "node:assert/strict";
import { call, send } from "./clients.ts";
import { engine, ITEM_ID } from "./upstreams.ts";

function addPicture(client, file, source) {
  const args = { item_id: ITEM_ID, idempotency_key: crypto.randomUUID(), ...source };
  return call(client, "add_picture", args, ({ picture }) => picture.sha256 === file.sha256);
}

const base64 = (caption) => (client, file) =>
  addPicture(client, file, { image_base64: file.bytes.toString("base64"), filename: "vase.jpg", caption });

export const newLink = async (client) =>
  (await send(call(client, "create_upload_link", { item_id: ITEM_ID }))).structuredContent.upload_url;

/** Each makes the request that uploads `file`. Its check fails unless the engine received those very bytes. */
export const UPLOAD_ROUTES = {
  base64: base64("A vase"),
  // One such character makes V8 hold the whole body at two bytes a character.
  "base64, non-Latin": base64("A vase 瓶"),
  download: (client, file) => addPicture(client, file, { file: { download_url: file.url, file_id: "file-1" } }),
  link: async (client, file) => {
    engine.received.delete(file.sha256);
    return {
      url: await newLink(client),
      method: "PUT",
      headers: { "content-type": "image/jpeg" },
      body: file.bytes,
      check: (body) => assert(engine.received.has(file.sha256), `The file did not arrive intact: ${body}`),
    };
  },
};
