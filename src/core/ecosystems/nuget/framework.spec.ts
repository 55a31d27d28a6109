import { isFrameworkProvided } from './framework-packages.js';
import { frameworkName, isCompatible, nearest, parseFramework } from './framework.js';

describe('target frameworks', () => {
  it.each([
    ['net462', ['.NETFramework4.6.2', '.NETFramework,Version=v4.6.2', 'NET4.6.2']],
    ['net10', ['.NETFramework1.0']],
    ['net40-client', ['.NETFramework, Version=v4.0, Profile=Client', 'net4-client']],
    ['net10.0', ['.NETCoreApp,Version=v10.0', 'netcoreapp10.0']],
    ['net5.0', ['net5', 'net50', '.NETCoreApp5.0']],
    ['netcoreapp3.1', ['.NETCoreApp3.1', 'netcoreapp31']],
    ['netstandard2.0', ['.NETStandard2.0', '.NETStandard,Version=v2.0', 'netstandard20']],
    ['net8.0-windows10.0.19041', ['net8.0-Windows10.0.19041.0']],
    ['xamarinios10', ['Xamarin.iOS1.0']],
    ['uap10.0.16299', ['UAP,Version=v10.0.16299']],
  ])('reads every spelling of %s', (name, spellings) => {
    for (const text of [name, ...spellings]) expect(frameworkName(parseFramework(text))).toBe(name);
  });

  it.each(['', 'java8', '$(Tfm)', 'net8.0;net48', 'net1.2.3.4.5'])('refuses %j', (text) => {
    expect(parseFramework(text)).toBeUndefined();
  });

  it.each([
    ['net461', 'netstandard2.0', true],
    ['net46', 'netstandard2.0', false],
    ['net48', 'netstandard2.1', false],
    ['net8.0', 'net8.0-windows', false],
    ['net8.0-windows', 'net6.0-windows7.0', true],
    ['net8.0', 'net48', false],
    ['net45', 'portable-net45+win8', true],
  ])('says whether %s can use %s', (project, candidate, expected) => {
    expect(isCompatible(parseFramework(project), parseFramework(candidate))).toBe(expected);
  });

  it.each([
    ['net8.0', ['netstandard2.1', 'netcoreapp3.1', 'net9.0'], 'netcoreapp3.1'],
    ['net472', ['any', 'netstandard2.0', 'net45'], 'net45'],
    ['net8.0-windows', ['net6.0-windows', 'net8.0'], 'net8.0'],
    ['net8.0-windows', ['net8.0', 'net8.0-windows7.0'], 'net8.0-windows7.0'],
    ['net40', ['netstandard1.0'], undefined],
  ])('takes for %s the nearest of %j', (project, groups, expected) => {
    expect(nearest(parseFramework(project), groups, parseFramework)).toBe(expected);
  });

  it.each([
    ['net8.0', 'system.net.http', '4.3.0', true],
    ['net8.0', 'System.Text.Json', '8.0.4', true],
    ['net8.0', 'System.Text.Json', '9.0.0', false],
    ['netcoreapp2.1', 'System.Text.Json', '4.6.0', false],
    ['net8.0', 'Newtonsoft.Json', '1.0.0', false],
    ['net48', 'System.Net.Http', '4.3.0', false],
    ['netstandard2.1', 'System.Net.Http', '4.3.0', false],
  ])('says whether %s supersedes %s %s', (framework, id, version, expected) => {
    expect(isFrameworkProvided(parseFramework(framework), id, version)).toBe(expected);
  });
});
