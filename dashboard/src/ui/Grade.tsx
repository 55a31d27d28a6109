import type { ReactNode } from 'react';
import type { Tone } from './Badge';
import styles from './Grade.module.css';

const TONES: Record<string, Tone> = { A: 'success', B: 'low', C: 'medium', D: 'high', F: 'critical', I: 'warning' };

interface Props {
  /** The grade is missing for a project that was never scanned. */
  grade: string | null | undefined;
  /** When this is false, the grade is drawn as provisional. */
  complete?: boolean;
  size?: 'sm' | 'md' | 'lg';
}

export function Grade({ grade, complete = true, size = 'md' }: Props): ReactNode {
  const incomplete = grade === 'I' || !complete;
  const label = grade ? `Grade ${grade}${incomplete ? ', incomplete' : ''}` : 'Not graded';
  const tone = incomplete && (grade === 'A' || grade === 'B') ? 'warning' : TONES[grade ?? ''];
  return (
    <span
      className={styles.grade}
      role="img"
      aria-label={label}
      title={label}
      data-tone={tone ?? 'neutral'}
      data-size={size}
      data-open={incomplete || !grade || undefined}
    >
      {grade === 'I' ? <span className={styles.serif}>I</span> : (grade ?? '–')}
    </span>
  );
}
