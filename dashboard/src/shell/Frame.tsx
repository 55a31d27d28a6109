import { Menu, X } from 'lucide-react';
import { useEffect, useRef, useState, type ReactNode } from 'react';
import { Outlet, ScrollRestoration, useLocation, useNavigation } from 'react-router';
import { Button } from '../ui';
import { Toasts } from '../ui/Toasts';
import { Account } from './Account';
import { AdvisoryAge } from './AdvisoryAge';
import { Brand } from './Brand';
import styles from './Frame.module.css';
import { Navigation } from './Navigation';

export function Frame(): ReactNode {
  const { pathname, key } = useLocation();
  const loading = useNavigation().state === 'loading';
  const main = useRef<HTMLElement>(null);

  // Any navigation closes the phone's menu.
  const [menuOpenedAt, setMenuOpenedAt] = useState<string | null>(null);
  if (menuOpenedAt !== null && menuOpenedAt !== key) setMenuOpenedAt(null);
  const menuOpen = menuOpenedAt === key;

  const toggle = useRef<HTMLButtonElement>(null);
  function closeMenu(): void {
    setMenuOpenedAt(null);
    toggle.current?.focus();
  }

  // Keyboards and screen readers go on from the new page, not from the link that led to it.
  const shownPath = useRef(pathname);
  useEffect(() => {
    if (shownPath.current !== pathname) main.current?.focus({ preventScroll: true });
    shownPath.current = pathname;
  }, [pathname]);

  return (
    <div className={styles.frame}>
      <a className={styles.skip} href="#main">
        Skip to content
      </a>
      <header
        className={styles.sidebar}
        data-open={menuOpen || undefined}
        onKeyDown={(event) => event.key === 'Escape' && menuOpen && closeMenu()}
      >
        <div className={styles.top}>
          <Brand />
          <Button
            ref={toggle}
            className={styles.toggle}
            variant="ghost"
            icon={menuOpen ? X : Menu}
            aria-label="Menu"
            aria-expanded={menuOpen}
            onClick={() => setMenuOpenedAt(menuOpen ? null : key)}
          />
        </div>
        <div className={styles.navigation}>
          <Navigation />
        </div>
        <div className={styles.age}>
          <AdvisoryAge />
        </div>
        <div className={styles.account}>
          <Account />
        </div>
      </header>
      <main id="main" ref={main} className={styles.main} tabIndex={-1} aria-busy={loading}>
        <Outlet />
      </main>
      <Toasts />
      <ScrollRestoration />
    </div>
  );
}
