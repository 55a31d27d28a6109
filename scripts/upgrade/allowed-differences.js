import { readFileSync } from 'node:fs';

const { version } = JSON.parse(readFileSync(new URL('../../package.json', import.meta.url), 'utf8'));
const isLater = (was, now) => Date.parse(now) > (was === null ? 0 : Date.parse(was));

/**
 * Every way in which today's answer may differ from the release's, besides new fields. A rule names the requests by
 * `path`, the value by `field`, and the change that it `accepts`.
 */
export const ALLOWED_DIFFERENCES = [
  {
    reason: 'Asking the questions uses the keys.',
    path: /^\/api\/(api-keys|auth\/me)/,
    field: /\.lastUsedAt$/,
    accepts: isLater,
  },
  {
    reason: 'The service syncs its feeds when it starts.',
    path: /^\/api\/vulnerabilities\/summary/,
    field: /^body\.advisories\.feeds\.\d+\.syncedAt$/,
    accepts: isLater,
  },
  {
    reason: 'An SBOM says when it was written.',
    path: /\/sbom\?/,
    field: /^body\.metadata\.timestamp$/,
    accepts: isLater,
  },
  {
    reason: 'Each SBOM has a serial number of its own.',
    path: /\/sbom\?/,
    field: /^body\.serialNumber$/,
    accepts: (_, now) => /^urn:uuid:/.test(now),
  },
  {
    reason: 'An export names the version that wrote it.',
    path: /format=(cyclonedx|sarif)/,
    field: /^body\.(metadata\.tools\.components\.0\.version|runs\.0\.tool\.driver\.version)$/,
    accepts: (_, now) => now === version,
  },
];
