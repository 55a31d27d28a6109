import fc from 'fast-check';
import { findTyposquat } from './lookup.js';
import { TOP_NUGET_IDS, popularNugetIds } from './nuget/popular-packages.js';

describe('findTyposquat', () => {
  it.each([
    ['npm', 'crossenv', 'cross-env', 'separators'],
    ['npm', 'Express', 'express', 'letter case'],
    ['npm', 'webpakc', 'webpack', 'swapped'],
    ['npm', 'typescriptt', 'typescript', 'doubled'],
    ['npm', 'mongose', 'mongoose', 'missing'],
    ['npm', 'prettoer', 'prettier', 'changed'],
    ['npm', 'axi0s', 'axios', 'look-alike'],
    ['npm', 'rnongoose', 'mongoose', 'look-alike'],
    ['npm', 'tipeskript', 'typescript', 'sounds the same'],
    ['npm', 'parser-body', 'body-parser', 'order'],
    ['npm', 'nodemailer-js', 'nodemailer', '"-js"'],
    ['npm', 'webpcak-js', 'webpack', 'swapped characters and the added'],
    ['npm', 'types-node', '@types/node', 'scope'],
    ['npm', '@angluar/core', '@angular/core', 'scope'],
    ['npm', '@babel-js/core', '@babel/core', 'scope'],
    ['npm', 'r\u0435act', 'react', 'Unicode'],
    ['nuget', 'Newtonsoft.Jsno', 'Newtonsoft.Json', 'swapped'],
    ['nuget', 'newtonsoftjson', 'Newtonsoft.Json', 'separators'],
    ['nuget', 'SeriIog', 'Serilog', 'look-alike'],
    ['nuget', 'RestSharp.Official', 'RestSharp', '".official"'],
    ['nuget', 'Microsoft-Extensions-Logging', 'Microsoft.Extensions.Logging', 'separators'],
    ['nuget', 'Mircosoft.Win32.Registry', 'Microsoft.Win32.Registry', 'reserved prefix'],
    ['nuget', 'Acme.Widg\u0435ts', 'Acme.Widgets', 'Unicode'],
    ['nuget', 'Dap\u200bper', 'Dapper', 'Unicode'],
  ])('warns of %s %s as an imitation of %s', (ecosystem, name, similarTo, reason) => {
    expect(findTyposquat(ecosystem, name)).toEqual({ similarTo, reason: expect.stringContaining(reason) });
  });

  it.each([
    ['an established name', 'npm', 'preact'],
    ['an established name', 'npm', 'recast'],
    ['an established name', 'npm', 'lodash.pick'],
    ['a name in an established scope', 'npm', '@types/nodee'],
    ['a fork in its own scope', 'npm', '@acme/lodash'],
    ['a name that differs by a real word', 'npm', 'react-dot'],
    ['a successor', 'npm', 'commander9'],
    ['a short name', 'npm', 'vuq'],
    ['a plug-in', 'npm', 'express-acme-login'],
    ['another letter case', 'nuget', 'NEWTONSOFT.JSON'],
    ['an id under a reserved prefix', 'nuget', 'System.Text.Jsno'],
    ['an extension', 'nuget', 'Serilog.Sinks.Acme'],
    ['an accented name', 'nuget', 'M\u00fcller.Tools'],
    ['a name in another alphabet', 'nuget', '\u041f\u043e\u0447\u0442\u0430.Client'],
    ['a name too long to install', 'npm', 'a'.repeat(1_000_000)],
  ])('leaves %s alone (%#)', (_, ecosystem, name) => {
    expect(findTyposquat(ecosystem, name)).toBeUndefined();
  });

  it('never says that any text imitates itself', () => {
    const name = fc.oneof(fc.string({ unit: 'binary' }), fc.string({ unit: fc.constantFrom(...'@/-._js1') }));
    fc.assert(
      fc.property(
        fc.constantFrom('npm', 'nuget'),
        name,
        (ecosystem, text) => findTyposquat(ecosystem, text)?.similarTo !== text,
      ),
      { seed: 1, numRuns: 1_000 },
    );
  });

  it('counts every household NuGet id as established', () => {
    expect(popularNugetIds()).toEqual(expect.arrayContaining(TOP_NUGET_IDS));
  });
});
