import { useLayoutEffect, useRef, type Key, type ReactNode } from 'react';
import styles from './Table.module.css';

export interface Column<Item> {
  header: string;
  cell: (item: Item) => ReactNode;
  align?: 'end';
  /** A CSS width. */
  width?: string;
  /** For a column of buttons: only screen readers get the header. */
  hideHeader?: boolean;
  hideOnPhone?: boolean;
}

interface Props<Item> {
  label: string;
  columns: readonly (Column<Item> | false)[];
  rows: readonly Item[];
  rowKey: (item: Item) => Key;
}

const LONGEST_WORDS = ['60ch', '44ch', '32ch', '24ch', '18ch', '14ch'];

/**
 * Breaks ever shorter words until the table fits its frame. CSS alone can only break every word or none, and would
 * split "Member" to make room for a long URL.
 */
function fit(frame: HTMLElement): void {
  for (const width of LONGEST_WORDS) {
    frame.style.setProperty('--longest-word', width);
    if (frame.scrollWidth <= frame.clientWidth) return;
  }
}

/** A table for a flush `Card`. On a phone each row is a block, headed by its first cell. */
export function Table<Item>({ label, columns, rows, rowKey }: Props<Item>): ReactNode {
  const shown = columns.filter((column) => column !== false);
  const frame = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const box = frame.current;
    if (!box) return;
    fit(box);
    // The frame also changes size when its dialog or one of its details opens. An observer must not resize it at once.
    const observer = new ResizeObserver(() => requestAnimationFrame(() => fit(box)));
    observer.observe(box);
    return () => observer.disconnect();
  });
  return (
    <div ref={frame} className={styles.frame}>
      <table className={styles.table} aria-label={label}>
        <thead>
          <tr>
            {shown.map(({ header, align, width, hideHeader }) => (
              <th key={header} scope="col" data-align={align} style={{ width }}>
                <span className={hideHeader ? 'sr-only' : undefined}>{header}</span>
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row) => (
            <tr key={rowKey(row)}>
              {shown.map(({ header, cell, align, hideHeader, hideOnPhone }, index) => (
                <td
                  key={header}
                  data-label={hideHeader || index === 0 ? undefined : header}
                  data-align={align}
                  data-actions={hideHeader || undefined}
                  data-wide-only={hideOnPhone || undefined}
                >
                  <div className={styles.cell}>{cell(row)}</div>
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
