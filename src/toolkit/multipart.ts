import type { Upload } from "./file-types.ts";
import type { HttpRequest } from "./http.ts";

/** FormData frames an empty file and the bytes are streamed into the gap: a Blob would hold two more copies of them. */
export async function multipartBody(fields: Record<string, string | undefined>, { chunks, name, type }: Upload) {
  const form = new FormData();
  for (const [field, value] of Object.entries(fields)) if (value !== undefined) form.append(field, value);
  form.append("file", new File([], name, { type }));
  const framed = new Response(form);
  const frame = Buffer.from(await framed.arrayBuffer());
  const gap = frame.lastIndexOf("\r\n--");
  return {
    type: String(framed.headers.get("content-type")),
    content() {
      const { readable, writable } = new FixedLengthStream(
        chunks.reduce((size, { length }) => size + length, frame.length),
      );
      const writer = writable.getWriter();
      const writes = [frame.subarray(0, gap), ...chunks, frame.subarray(gap)].map((part) => writer.write(part));
      // A failed send is reported by `fetch`.
      void Promise.allSettled([...writes, writer.close()]);
      return readable;
    },
  } satisfies HttpRequest["body"];
}
