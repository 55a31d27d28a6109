import { Search } from 'lucide-react';
import { useEffect, useEffectEvent, useRef, useState, type ReactNode } from 'react';
import { Input } from './Field';
import styles from './SearchInput.module.css';

interface Props {
  label: string;
  placeholder?: string;
  value: string;
  /** Called once typing has paused for `delayMs`, or the field is left. */
  onChange: (value: string) => void;
  delayMs?: number;
}

export function SearchInput({ label, placeholder = label, value, onChange, delayMs = 200 }: Props): ReactNode {
  // What was typed and has not come back as `value` yet.
  const [draft, setDraft] = useState<string | null>(null);
  if (draft === value) setDraft(null);

  const timer = useRef<ReturnType<typeof setTimeout>>(undefined);
  const report = useEffectEvent(onChange);
  useEffect(() => {
    if (draft === null) return;
    timer.current = setTimeout(() => report(draft), delayMs);
    return () => clearTimeout(timer.current);
  }, [draft, delayMs]);

  // A link that is followed at once must leave the search behind in the history, and not be overtaken by it.
  function reportNow(): void {
    clearTimeout(timer.current);
    if (draft !== null) onChange(draft);
  }

  return (
    <span className={styles.search}>
      <Search />
      <Input
        type="search"
        aria-label={label}
        placeholder={placeholder}
        maxLength={200}
        value={draft ?? value}
        onChange={(event) => setDraft(event.target.value)}
        onBlur={reportNow}
      />
    </span>
  );
}
