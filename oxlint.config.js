import { defineConfig } from 'oxlint';
import { importBoundaries } from './scripts/import-boundaries.js';

const setTo = (level) => (prefix, names) =>
  Object.fromEntries(names.split(/\s+/).map((name) => [prefix + name, level]));
const [errors, off] = [setTo('error'), setTo('off')];
/** These mislead where code has no type annotations. */
const NEED_ANNOTATIONS =
  'await-thenable no-base-to-string no-implied-eval restrict-template-expressions unbound-method';
/** The dashboard's helper for each element. */
const HELPERS = { form: 'Form', dialog: 'Dialog', select: 'Select', textarea: 'Textarea' };
const SENDERS = ['fetch', 'XMLHttpRequest', 'sendBeacon'];

export default defineConfig({
  ignorePatterns: ['dist', 'coverage', '.lockwarden', '.cache'],
  plugins: ['typescript'],
  env: { builtin: true, node: true },
  categories: { correctness: 'error' },
  rules: {
    eqeqeq: ['error', 'smart'],
    ...errors(
      '',
      `no-array-constructor no-case-declarations no-empty no-fallthrough no-prototype-builtins no-regex-spaces
      no-unexpected-multiline no-useless-assignment no-var prefer-const prefer-rest-params prefer-spread
      preserve-caught-error`,
    ),
    ...errors(
      'typescript/',
      `ban-ts-comment no-empty-object-type no-explicit-any no-namespace no-unnecessary-type-constraint
      no-unsafe-function-type`,
    ),
    ...off('typescript/', NEED_ANNOTATIONS),
    ...off(
      'typescript/',
      'no-meaningless-void-operator no-misused-spread no-useless-default-assignment require-array-sort-compare',
    ),
    'typescript/no-require-imports': ['error', { allowAsImport: true }],
  },
  overrides: [
    { files: ['**/*.js'], rules: { 'no-undef': 'error' } },
    {
      files: ['src/**/*.{ts,cts}', 'migrations/**/*.ts', 'dashboard/src/**/*.{ts,tsx}'],
      excludeFiles: ['**/*.spec.ts'],
      rules: {
        ...errors(
          'typescript/',
          `explicit-module-boundary-types no-misused-promises no-unnecessary-type-assertion no-unsafe-argument
          no-unsafe-assignment no-unsafe-call no-unsafe-enum-comparison no-unsafe-member-access no-unsafe-return
          only-throw-error prefer-promise-reject-errors require-await restrict-plus-operands`,
        ),
        ...errors('typescript/', NEED_ANNOTATIONS),
        'typescript/switch-exhaustiveness-check': ['error', { considerDefaultExhaustiveForUnions: true }],
      },
    },
    {
      files: ['dashboard/src/**/*.{ts,tsx}'],
      plugins: ['typescript', 'react'],
      env: { browser: true },
      rules: errors(
        'react/',
        `error-boundaries exhaustive-deps globals immutability preserve-manual-memoization purity refs rules-of-hooks
        set-state-in-effect set-state-in-render static-components use-memo`,
      ),
    },
    // The shared helpers keep a write from happening twice, a form from sending stale fields and a page from going stale.
    {
      files: ['dashboard/src/{pages,shell}/**/*.{ts,tsx}'],
      plugins: ['typescript', 'react'],
      rules: {
        'react/forbid-elements': [
          'error',
          {
            forbid: Object.entries(HELPERS).map(([element, helper]) => ({
              element,
              message: `Use ${helper} from ui.`,
            })),
          },
        ],
        'no-restricted-globals': ['error', ...SENDERS.map((name) => ({ name, message: 'Use api or download.' }))],
        'no-restricted-properties': [
          'error',
          ...SENDERS.map((property) => ({ property, message: 'Use api or download.' })),
        ],
        // A handler can start a write only by dropping its promise. Form and useAction take that promise.
        'typescript/no-floating-promises': [
          'error',
          { ignoreVoid: false, allowForKnownSafeCalls: ['navigate', 'refetch', 'invalidateQueries', 'rereadSession'] },
        ],
        'no-restricted-imports': [
          'error',
          {
            name: '@tanstack/react-query',
            importNames: ['useMutation', 'useInfiniteQuery'],
            message: 'Use Form, useAction or usePagedList.',
          },
        ],
      },
    },
    ...importBoundaries,
  ],
});
