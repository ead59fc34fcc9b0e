// Lays pictures out in full rows that fill a box of a given size. Because a box's height does not depend on what it
// will hold, the whole length of the grid is known before any of it is fetched, and nothing moves when a block arrives.

/** Cuts `ratios` into `count` runs whose sums are as near to equal as their order allows. Returns each run's ratios. */
function intoRows(ratios, count) {
  const rows = [[]];
  let [left, sum] = [ratios.reduce((a, b) => a + b), 0];
  for (const ratio of ratios) {
    const share = left / (count - rows.length + 1);
    if (sum && rows.length < count && sum + ratio / 2 > share) {
      rows.push([]);
      [left, sum] = [left - sum, 0];
    }
    rows.at(-1).push(ratio);
    sum += ratio;
  }
  return rows;
}

const total = (numbers) => numbers.reduce((a, b) => a + b, 0);

/** A `{left, top, width, height}` for each ratio. Rows are stretched by the few per cent that they fall short or over. */
export function justify(ratios, width, height, gap) {
  const likely = Math.round(Math.sqrt((height * total(ratios)) / width));
  const layouts = [-3, -2, -1, 0, 1].map((more) => {
    const rows = intoRows(ratios, Math.max(likely + more, 1));
    const heights = rows.map((row) => (width - gap * (row.length - 1)) / total(row));
    return { rows, heights, stretch: (height - gap * rows.length) / total(heights) };
  });
  const { rows, heights, stretch } = layouts.sort((a, b) => Math.abs(a.stretch - 1) - Math.abs(b.stretch - 1))[0];

  let top = 0;
  return rows.flatMap((row, number) => {
    const [upper, lower] = [top, (top += heights[number] * stretch + gap)].map(Math.round);
    let left = 0;
    return row.map((ratio) => {
      const [start, end] = [left, (left += ratio * heights[number] + gap)].map(Math.round);
      return { left: start, top: upper, width: end - start - gap, height: lower - upper - gap };
    });
  });
}
