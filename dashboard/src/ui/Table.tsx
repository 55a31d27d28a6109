import type { Key, ReactNode } from 'react';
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

/** A table for a flush `Card`. On a phone each row is a block, headed by its first cell. */
export function Table<Item>({ label, columns, rows, rowKey }: Props<Item>): ReactNode {
  const shown = columns.filter((column) => column !== false);
  return (
    <div className={styles.frame}>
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
