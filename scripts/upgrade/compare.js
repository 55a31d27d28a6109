import { ALLOWED_DIFFERENCES } from './allowed-differences.js';

const kindOf = (value) => (Array.isArray(value) ? 'list' : value === null ? 'null' : typeof value);

/** Where `now` lacks or changes something of `was`. An object may gain fields; a list keeps its length and order. */
function* differences(was, now, field) {
  const kind = kindOf(was);
  if (kind !== kindOf(now) || (kind === 'list' && was.length !== now.length)) yield { field, was, now };
  else if (kind === 'list' || kind === 'object') {
    for (const key of Object.keys(was)) yield* differences(was[key], now[key], `${field}.${key}`);
  } else if (was !== now) yield { field, was, now };
}

const holds = (was, now) => differences(was, now, '').next().done;

function shown(value) {
  const text = (JSON.stringify(value) ?? 'missing').slice(0, 200);
  return Array.isArray(value) ? `a list of ${value.length}, ${text}` : text;
}

/** A sentence for each difference between the release's answers and today's that no rule of `allowed` explains. */
export function compareAnswers(recorded, today, allowed = ALLOWED_DIFFERENCES) {
  return recorded.flatMap(({ caller, path, status, body }, index) => {
    const answer = today[index];
    const found =
      status === answer.status ? differences(body, answer.body, 'body') : differences(status, answer.status, 'status');
    const isAllowed = ({ field, was, now }) =>
      allowed.some((rule) => rule.path.test(path) && rule.field.test(field) && rule.accepts(was, now, holds));
    return [...found]
      .filter((difference) => !isAllowed(difference))
      .map(({ field, was, now }) => `GET ${path} as ${caller}: ${field} was ${shown(was)} and is ${shown(now)}.`);
  });
}
