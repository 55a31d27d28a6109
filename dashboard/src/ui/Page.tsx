import { ChevronLeft } from 'lucide-react';
import { useEffect, type ReactNode } from 'react';
import { Link, useLocation } from 'react-router';
import { Row } from './Layout';
import styles from './Page.module.css';

interface Props {
  /** The heading, and the browser tab's title. */
  title: string;
  badge?: ReactNode;
  description?: ReactNode;
  back?: { to: string; label: string };
  actions?: ReactNode;
  children?: ReactNode;
}

/** The filters with which each path was last shown, so that the link back to a list keeps them. */
const lastSearches = new Map<string, string>();

export function Page({ title, badge, description, back, actions, children }: Props): ReactNode {
  const { pathname, search } = useLocation();
  useEffect(() => void lastSearches.set(pathname, search), [pathname, search]);
  return (
    <div className={styles.page}>
      <title>{`${title} · Lockwarden`}</title>
      <header className={styles.header}>
        <div className={styles.heading}>
          {back && (
            <Link className={styles.back} to={back.to + (lastSearches.get(back.to) ?? '')}>
              <ChevronLeft />
              {back.label}
            </Link>
          )}
          <Row gap={3}>
            <h1>{title}</h1>
            {badge}
          </Row>
          {description && <div className="muted">{description}</div>}
        </div>
        {actions && <Row>{actions}</Row>}
      </header>
      {children}
    </div>
  );
}
