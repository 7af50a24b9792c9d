export const short = (number) => (number >= 100 ? Math.round(number) : Number(number.toPrecision(3)));

export function printTable(title, headings, rows) {
  const cells = [["", ...headings], ...rows].map((row) =>
    row.map((cell) => `${typeof cell === "number" ? short(cell) : cell}`),
  );
  const widths = cells[0].map((_, column) => Math.max(...cells.map((row) => row[column].length)));
  console.log(`\n${title}`);
  for (const row of cells)
    console.log(
      `  ${row
        .map((cell, column) => cell.padEnd(widths[column]))
        .join("  ")
        .trimEnd()}`,
    );
}

const withSpread = ({ median, min, max }) => `${short(median)} (${short(min)}–${short(max)})`;

/** Prints what `interleave` returned, and returns it. */
export function printTimings(title, timings) {
  const rows = Object.entries(timings).map(([name, { perSecond, p50, p99, cpuMs }]) => [
    name,
    ...[perSecond, p50, p99, cpuMs].map(withSpread),
  ]);
  const { rounds } = Object.values(timings)[0];
  printTable(`${title}: median (range) of ${rounds} rounds`, ["a second", "p50 ms", "p99 ms", "workerd CPU ms"], rows);
  return timings;
}
