import assert from "node:assert/strict";
import { startContenders } from "./contenders.ts";
import { interleave } from "./rig/measure.ts";
import { printTimings, short } from "./rig/report.ts";
import { ROWS } from "./rows.ts";

const peersOf = ({ targets, also = [] }) => [...Object.keys(targets), ...also];

async function compareRow(row, contenders, pace) {
  const { title, figure, targets, work, extra = {} } = row;
  const entries = [
    ...["gateway", ...peersOf(row)].map((name) => [name, work(contenders[name])]),
    ...Object.entries(extra).map(([name, work]) => [name, work(contenders.gateway)]),
  ];
  const timings = printTimings(title, await interleave(Object.fromEntries(entries), pace));
  const isRate = figure === "perSecond";
  const ratios = {};
  for (const peer of peersOf(row)) {
    const ratio = timings.gateway[figure].median / timings[peer][figure].median;
    const target = targets[peer];
    const verdict = (isRate ? ratio >= target : ratio <= target) ? "met" : "MISSED";
    const against = target ? `; target ${isRate ? "at least" : "at most"} ${target}x: ${verdict}` : "";
    console.log(`  ${short(ratio)}x the ${isRate ? "rate" : "time"} of ${peer}${against}`);
    ratios[peer] = short(ratio);
  }
  return { ratios, targets, timings };
}

export async function compare(names, pace) {
  const rowOf = (name) => (pace.targetsOnly ? { ...ROWS[name], also: [] } : ROWS[name]);
  const contenders = await startContenders([...new Set(names.map(rowOf).flatMap(peersOf))]);
  const rows = {};
  for (const name of names) rows[name] = await compareRow(rowOf(name), contenders, pace);
  assert(contenders.gateway.host.logs.lines > 0, "The gateway wrote no log lines.");
  console.log("\nLocal KV is a slow simulator that the peers read on every call, so part of the lead is local.");
  return rows;
}
