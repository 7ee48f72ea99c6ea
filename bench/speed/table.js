import { MOST_GROWTH } from './rows.js';

const time = (milliseconds) =>
  milliseconds < 1000 ? `${Math.round(milliseconds)} ms` : `${(milliseconds / 1000).toFixed(1)} s`;
const times = (slow, fast) => slow.milliseconds / fast.milliseconds;
const target = (text, holds) => ` (${text}${holds ? '' : ': **missed**'})`;
const atMost = (ratio, most, of = '') => `${ratio.toFixed(1)}×${of}${target(`at most ${most}×`, ratio <= most)}`;
const line = (cells) => `| ${cells.join(' | ')} |`;
const table = (heads, rows) => [line(heads), `|${'---|'.repeat(heads.length)}`, ...rows.map(line)].join('\n');

export function speedTable(results) {
  return table(
    ['Work', 'Time', 'Against', 'Git alone', 'Other checkout', 'Peak memory', 'Growth from a tenth'],
    results.map(({ row, full, tenth, baseline, floor, against }) => [
      row.title,
      time(full.milliseconds),
      baseline
        ? atMost(times(full, baseline), row.mostRatio, ` ${row.baseline.title}, ${time(baseline.milliseconds)}`)
        : '',
      floor ? `${times(floor, baseline).toFixed(1)}×` : '',
      against ? time(against.milliseconds) : '',
      `${Math.round(full.megabytes)} MB${row.mostMegabytes ? target(`under ${row.mostMegabytes}`, full.megabytes < row.mostMegabytes) : ''}`,
      atMost(times(full, tenth), MOST_GROWTH),
    ]),
  );
}

export function peerTable(results) {
  return table(
    ['Peer, 1,000 files', 'Time', '`perms` is faster by'],
    results.flatMap(({ row: { leastLead }, full, peers }) =>
      peers.map((peer) => [
        peer.title,
        time(peer.milliseconds),
        `${times(peer, full).toFixed(1)}×${leastLead ? target(`at least ${leastLead}×`, times(peer, full) >= leastLead) : ''}`,
      ]),
    ),
  );
}
