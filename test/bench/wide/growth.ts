import { getItem, inTurn, newUser, send, signIn } from "../rig/clients.ts";
import { startWeighedGateway } from "../rig/inspector.ts";
import { interleave, oneByOne } from "../rig/measure.ts";
import { printTable, printTimings } from "../rig/report.ts";
import { USERS } from "../rows.ts";
import { accountPage, refresh } from "./sign-in.ts";

const GRANTS = 5;

async function populate(scale) {
  const { host, liveMB } = await startWeighedGateway();
  const emptyMB = await liveMB();
  const user = newUser();
  const [grant, other] = await inTurn(GRANTS * scale, () => signIn(host, user));
  const requests = (await inTurn(USERS * scale, () => signIn(host))).map(getItem);
  for (const request of requests) await send(request);
  const fullMB = await liveMB();

  let turn = 0;
  const request = getItem(grant);
  const evict = () => send(request).then(() => host.evict(user));
  const entries = {
    "get_item, users in turn": oneByOne(host, () => send(requests[turn++ % requests.length])),
    "get_item, one grant": oneByOne(host, () => send(request)),
    "cold agent": oneByOne(host, () => send(request), evict),
    refresh: oneByOne(host, () => refresh(other.app), undefined, 10),
    "account page": oneByOne(host, await accountPage(host, user)),
  };
  return { scale, entries, memory: [`${scale}x`, emptyMB, fullMB, ((fullMB - emptyMB) * 1000) / requests.length] };
}

export async function growth(pace) {
  const worlds = [await populate(1), await populate(10)];
  const entries = Object.keys(worlds[0].entries).flatMap((name) =>
    worlds.map(({ scale, entries }) => [`${name}, ${scale}x`, entries[name]]),
  );
  const title = `Growth, where 1x is ${USERS} users and one with ${GRANTS} grants`;
  const timings = printTimings(title, await interleave(Object.fromEntries(entries), pace));
  const memory = worlds.map((world) => world.memory);
  printTable("Live heap and buffers", ["MB, empty", "MB, all agents awake", "KB a user"], memory);
  return { timings, memory };
}
