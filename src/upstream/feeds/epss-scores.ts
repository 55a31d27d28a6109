// https://www.first.org/epss/data_stats
import { setImmediate } from 'node:timers/promises';
import { cveKey, CveTable } from '../../core/advisories/cve-table.js';
import { Failure } from '../../core/model/errors.js';

const DELIMITERS = [',', ';', '\t', '|'];
const MAX_LINES_BEFORE_HEADER = 20;
const LINES_PER_TURN = 5000;
const BLANK_OR_COMMENT = /^[\s,;|"]*(?:#|$)/;
const NUMBER = /^(?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?$/i;

interface Layout {
  readonly delimiter: string;
  readonly width: number;
  readonly cve: number;
  readonly epss: number;
}

/** Reads the CSV in short slices, so that requests are served meanwhile. One bad row refuses the file. */
export async function readEpssScores(text: string): Promise<CveTable> {
  const scores = new Map<number, number>();
  let layout: Layout | undefined;
  let number = 0;
  for (const [, line = ''] of text.matchAll(/([^\r\n]*)(?:\r*\n|\r|$)/g)) {
    if (++number % LINES_PER_TURN === 0) await setImmediate();
    if (BLANK_OR_COMMENT.test(line)) continue;
    if (layout) {
      const [key, score] = readRow(line, number, layout);
      scores.set(key, Math.max(score, scores.get(key) ?? 0));
    } else if (number <= MAX_LINES_BEFORE_HEADER) layout = layoutOf(line);
    else break;
  }
  if (!layout) throw new Failure('bad-upstream', 'The EPSS file has no header with the columns "cve" and "epss".');
  return CveTable.of(scores);
}

function layoutOf(line: string): Layout | undefined {
  return DELIMITERS.map((delimiter) => {
    const names = cellsOf(line.toLowerCase(), delimiter);
    const width = names.findLastIndex(Boolean) + 1;
    return { delimiter, width, cve: names.indexOf('cve'), epss: names.indexOf('epss') };
  }).find(({ cve, epss }) => cve >= 0 && epss >= 0);
}

function readRow(line: string, number: number, { delimiter, width, cve, epss }: Layout): [key: number, score: number] {
  const refusal = (fault: string): Failure => new Failure('bad-upstream', `Line ${number} of the EPSS file ${fault}.`);
  const cells = cellsOf(line, delimiter);
  if (cells.length < width) throw refusal('is cut short');
  // An unquoted decimal comma would otherwise be read as a score of 0.
  if (cells.slice(width).some(Boolean)) throw refusal('has more columns than the header');
  const key = cveKey(cells[cve] ?? '');
  if (key === undefined) throw refusal('has no valid CVE id');
  const score = (cells[epss] ?? '').replace(',', '.');
  if (!NUMBER.test(score) || Number(score) > 1) throw refusal('has no score from 0 to 1');
  return [key, Number(score)];
}

function cellsOf(line: string, delimiter: string): string[] {
  if (!line.includes('"')) return line.split(delimiter).map((cell) => cell.trim());
  // Every second piece was between quotes, where a delimiter is text.
  const pieces = line.split('"').map((piece, at) => (at % 2 === 0 ? piece.replaceAll(delimiter, '\n') : piece));
  return cellsOf(pieces.join(''), '\n');
}
