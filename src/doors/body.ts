import { type Incoming, incoming, receiveText, SMALL_BODY } from "../toolkit/receive.ts";

/** A small body as text. A large one is left as a stream, for the agent to read once its sender is known. */
export async function bodyOf(request: Request): Promise<string | Incoming> {
  const { stream, size } = incoming(request);
  if (!stream) return "";
  if (size !== undefined) return size <= SMALL_BODY ? request.text() : { stream, size };
  const [probe, whole] = stream.tee();
  return (await receiveText({ stream: probe, size })) ?? { stream: whole, size };
}
