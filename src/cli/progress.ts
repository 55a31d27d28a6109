import { isInteractive, say, showStatus } from './terminal.js';

const BAR_WIDTH = 24;
const REDRAW_MS = 100;
const LOG_LINE_MS = 5_000;

/** Shows a bar on a terminal, or an occasional line in a log. Both go to stderr. */
export class Progress {
  private shownAt = -Infinity;
  private shown = '';

  constructor(private readonly label: string) {}

  /** `fraction` runs from 0 to 1, and is undefined while the total is unknown. */
  update(fraction: number | undefined, detail = ''): void {
    const interactive = isInteractive();
    if (performance.now() - this.shownAt < (interactive ? REDRAW_MS : LOG_LINE_MS)) return;
    const parts = [this.label];
    if (fraction !== undefined && Number.isFinite(fraction)) {
      const share = Math.min(1, Math.max(0, fraction));
      if (interactive) parts.push(`[${'#'.repeat(Math.round(share * BAR_WIDTH)).padEnd(BAR_WIDTH, '-')}]`);
      parts.push(`${Math.floor(share * 100)}%`);
    }
    const line = [...parts, detail].join(' ').trimEnd();
    if (line === this.shown) return;
    [this.shown, this.shownAt] = [line, performance.now()];
    (interactive ? showStatus : say)(line);
  }

  /** Removes the bar, and leaves `closing` in its place. */
  finish(closing?: string): void {
    showStatus('');
    if (closing) say(closing);
  }
}
