import type { ReactNode } from 'react';
import { Link } from 'react-router';
import { ButtonLink, Card, Grade, plural, QueryState, Time } from '../../ui';
import { totalOf } from '../audit/report/SeverityCounts';
import { useAllProjects, type Project } from '../vulnerabilities/queries';
import styles from './overview.module.css';

const SHOWN = 12;
/** Incomplete and unscanned projects sort before those that only have a poor grade. */
const WORST_FIRST = ['F', 'I', undefined, 'D', 'C', 'B', 'A'];

const gradeOf = ({ current }: Project): string | undefined => current?.grade;
const isComplete = ({ current }: Project): boolean => current?.complete === true;
const rankOf = (project: Project): number =>
  Math.min(WORST_FIRST.indexOf(gradeOf(project)), isComplete(project) ? Infinity : WORST_FIRST.indexOf(undefined));

function standingOf({ current, lastScan, lastFailure }: Project): ReactNode {
  if (lastFailure) return <span className={styles.uncertain}>Last scan failed</span>;
  if (!current) return <span className={styles.uncertain}>Never scanned</span>;
  return (
    <>
      {current.complete ? (
        `${totalOf(current.vulnerabilities)} open`
      ) : (
        <span className={styles.uncertain}>Incomplete</span>
      )}{' '}
      · <Time value={lastScan?.finishedAt} />
    </>
  );
}

function tallyOf(projects: readonly Project[]): string {
  const kinds = projects.map((project) => (project.current && !isComplete(project) ? 'I' : gradeOf(project)));
  const tallies = WORST_FIRST.flatMap((grade) => {
    const count = kinds.filter((kind) => kind === grade).length;
    return count === 0 ? [] : `${count} ${grade === 'I' ? 'incomplete' : grade ? `graded ${grade}` : 'not graded'}`;
  });
  const cut = projects.length > SHOWN ? ` The worst ${SHOWN} are shown.` : '';
  return `${plural(projects.length, 'project')}: ${tallies.join(', ')}.${cut}`;
}

export function Grades(): ReactNode {
  const query = useAllProjects();
  return (
    <Card
      title="Grades"
      description={query.data && tallyOf(query.data)}
      actions={
        <ButtonLink size="sm" to="/projects">
          All projects
        </ButtonLink>
      }
    >
      <QueryState query={query}>
        {(projects) => (
          <ul className={styles.grades} aria-label="Projects, the worst first">
            {projects
              .toSorted((a, b) => rankOf(a) - rankOf(b) || (a.current?.score ?? 0) - (b.current?.score ?? 0))
              .slice(0, SHOWN)
              .map((project) => (
                <li key={project.id}>
                  <Link to={`/projects/${project.id}`}>
                    <Grade grade={gradeOf(project)} complete={isComplete(project)} />
                    <span className={styles.project}>
                      <strong title={project.name}>{project.name}</strong>
                      <span className="muted small">{standingOf(project)}</span>
                    </span>
                  </Link>
                </li>
              ))}
          </ul>
        )}
      </QueryState>
    </Card>
  );
}
