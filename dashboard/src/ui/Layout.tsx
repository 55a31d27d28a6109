import type { CSSProperties, ReactNode } from 'react';
import styles from './Layout.module.css';

interface Props {
  /** The gap, in steps of 4 px. */
  gap?: 0 | 1 | 2 | 3 | 4 | 6 | 8;
  children: ReactNode;
}

const spaced = (gap: number): CSSProperties => ({ gap: gap && `var(--space-${gap})` });

export function Stack({ gap = 4, children }: Props): ReactNode {
  return (
    <div className={styles.stack} style={spaced(gap)}>
      {children}
    </div>
  );
}

/** Lays out its children in a row that wraps. `spread` pushes the first and the last apart. */
export function Row({ gap = 2, spread, children }: Props & { spread?: boolean }): ReactNode {
  return (
    <div className={styles.row} data-spread={spread || undefined} style={spaced(gap)}>
      {children}
    </div>
  );
}

/** As many equal columns of at least `min` pixels as fit. */
export function Grid({ gap = 4, min = 160, children }: Props & { min?: number }): ReactNode {
  const gridTemplateColumns = `repeat(auto-fit, minmax(min(${min}px, 100%), 1fr))`;
  return (
    <div className={styles.grid} style={{ ...spaced(gap), gridTemplateColumns }}>
      {children}
    </div>
  );
}
