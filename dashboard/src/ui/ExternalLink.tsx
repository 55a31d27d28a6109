import type { ReactNode } from 'react';

/** A link whose URL comes from untrusted data. Anything but an HTTP(S) URL is shown as text. */
export function ExternalLink({
  href,
  children = href,
}: {
  href: string | null | undefined;
  children?: ReactNode;
}): ReactNode {
  if (!href || !/^https?:\/\//i.test(href)) return <span>{children}</span>;
  return (
    <a href={href} target="_blank" rel="noopener noreferrer">
      {children}
    </a>
  );
}
