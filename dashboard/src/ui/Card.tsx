import type { ReactNode } from 'react';
import styles from './Card.module.css';
import { Row } from './Layout';

interface Props {
  title?: ReactNode;
  description?: ReactNode;
  actions?: ReactNode;
  /** Removes the padding, for a table or a list that runs from edge to edge. */
  flush?: boolean;
  children?: ReactNode;
}

export function Card({ title, description, actions, flush, children }: Props): ReactNode {
  return (
    <section className={styles.card} data-flush={flush || undefined}>
      {(title || actions) && (
        <header className={styles.header}>
          <div className={styles.heading}>
            {title && <h2>{title}</h2>}
            {description && <div className={styles.description}>{description}</div>}
          </div>
          {actions && <Row>{actions}</Row>}
        </header>
      )}
      <div className={styles.body}>{children}</div>
    </section>
  );
}
