// Imports run one way: entry points → modules → platform → upstream → core.

/** Each module, and the other modules that it may import. */
const MODULE_EDGES = {
  advisories: [],
  audit: ['advisories', 'registries', 'vulnerabilities'],
  auth: [],
  health: ['advisories'],
  metrics: ['advisories'],
  pentest: ['advisories'],
  projects: ['audit', 'sbom', 'vulnerabilities'],
  registries: [],
  sbom: ['audit'],
  vulnerabilities: ['advisories'],
  webhooks: [],
};

const folders = (names) => ({
  regex: `^(\\.\\./)+(${names.join('|')})/`,
  message: 'This import runs against the layers; see docs/architecture.md.',
});
const framework = {
  regex: '^(@nestjs/|@mikro-orm/|bullmq$|pg$|express$)',
  message: 'This layer also runs in the command line, without Nest or the database.',
};
const io = {
  regex: '^(node:(fs|net|http|https|dns|tls|child_process|worker_threads|timers)|undici$)',
  message: 'The core does no I/O.',
};
const forwardRef = { name: '@nestjs/common', importNames: ['forwardRef'], message: 'Remove the cycle instead.' };

const layer = (folder, patterns) => ({
  files: [`src/${folder}/**/*.ts`],
  excludeFiles: ['**/*.spec.ts'],
  rules: { 'no-restricted-imports': ['error', { patterns, paths: [forwardRef] }] },
});

export const importBoundaries = [
  layer('core', [folders(['upstream', 'platform', 'modules', 'cli']), framework, io]),
  layer('upstream', [folders(['platform', 'modules', 'cli']), framework]),
  layer('platform', [folders(['modules', 'cli'])]),
  ...Object.entries(MODULE_EDGES).map(([name, allowed]) => {
    const others = Object.keys(MODULE_EDGES).filter((other) => other !== name && !allowed.includes(other));
    return layer(`modules/${name}`, [folders(['cli', ...others])]);
  }),
];
