import { defineConfig } from 'vite';
import { PARSERS } from '../src/core/audit/parse-manifest.js';
import { DEFINITIONS } from '../src/core/ecosystems/index.js';

export default defineConfig({
  cacheDir: '../.cache/vite',
  // JSON keeps each parser's file patterns and drops its functions.
  define: {
    __FILE_PATTERNS__: JSON.stringify(PARSERS),
    __ECOSYSTEM_LABELS__: JSON.stringify(
      Object.fromEntries(Object.values(DEFINITIONS).map(({ name, osvName }) => [name, osvName])),
    ),
  },
  // The content security policy allows no data: URL, so nothing is inlined.
  build: {
    outDir: '../dist/dashboard',
    emptyOutDir: true,
    assetsInlineLimit: 0,
    reportCompressedSize: false,
    rolldownOptions: { checks: { moduleLevelDirective: false } },
  },
  server: { proxy: { '/api': `http://127.0.0.1:${process.env.PORT ?? 3000}` } },
});
