// Which packages each version of .NET replaces with its own assemblies: the answers of the .NET SDK's
// GetPackagesToPrune task (10.0.401) for Microsoft.NETCore.App. The SDK is MIT-licensed, by the .NET Foundation.

export interface PackageFamily {
  /**
   * From a runtime version on, the highest `major.minor` that it supersedes, oldest first.
   * `own` stands for the runtime's version, and `none` for no version at all.
   */
  readonly steps: readonly (readonly [runtime: string, highest: string])[];
  /** Apart by white space. */
  readonly ids: string;
}

export const PACKAGE_FAMILIES: readonly PackageFamily[] = [
  {
    steps: [
      ['2.0', '4.4'],
      ['2.1', '4.5'],
      ['3.0', '4.6'],
      ['3.1', '4.7'],
    ],
    ids: `Microsoft.CSharp`,
  },
  {
    steps: [
      ['2.0', '10.2'],
      ['2.1', '10.3'],
      ['9.0', '10.4'],
    ],
    ids: `Microsoft.VisualBasic`,
  },
  {
    steps: [['2.0', '4.3']],
    ids: `Microsoft.Win32.Primitives runtime.any.System.Collections runtime.any.System.Diagnostics.Tools
      runtime.any.System.Diagnostics.Tracing runtime.any.System.Globalization
      runtime.any.System.Globalization.Calendars runtime.any.System.IO runtime.any.System.Reflection
      runtime.any.System.Reflection.Extensions runtime.any.System.Reflection.Primitives
      runtime.any.System.Resources.ResourceManager runtime.any.System.Runtime runtime.any.System.Runtime.Handles
      runtime.any.System.Runtime.InteropServices runtime.any.System.Text.Encoding
      runtime.any.System.Text.Encoding.Extensions runtime.any.System.Threading.Tasks
      runtime.any.System.Threading.Timer runtime.aot.System.Collections runtime.aot.System.Diagnostics.Tools
      runtime.aot.System.Diagnostics.Tracing runtime.aot.System.Globalization
      runtime.aot.System.Globalization.Calendars runtime.aot.System.IO runtime.aot.System.Reflection
      runtime.aot.System.Reflection.Extensions runtime.aot.System.Reflection.Primitives
      runtime.aot.System.Resources.ResourceManager runtime.aot.System.Runtime runtime.aot.System.Runtime.Handles
      runtime.aot.System.Runtime.InteropServices runtime.aot.System.Text.Encoding
      runtime.aot.System.Text.Encoding.Extensions runtime.aot.System.Threading.Tasks
      runtime.aot.System.Threading.Timer runtime.debian.8-x64.runtime.native.System
      runtime.debian.8-x64.runtime.native.System.IO.Compression
      runtime.debian.8-x64.runtime.native.System.Net.Http runtime.debian.8-x64.runtime.native.System.Net.Security
      runtime.debian.8-x64.runtime.native.System.Security.Cryptography
      runtime.debian.8-x64.runtime.native.System.Security.Cryptography.OpenSsl
      runtime.debian.9-x64.runtime.native.System runtime.debian.9-x64.runtime.native.System.IO.Compression
      runtime.debian.9-x64.runtime.native.System.Net.Http runtime.debian.9-x64.runtime.native.System.Net.Security
      runtime.fedora.23-x64.runtime.native.System runtime.fedora.23-x64.runtime.native.System.IO.Compression
      runtime.fedora.23-x64.runtime.native.System.Net.Http
      runtime.fedora.23-x64.runtime.native.System.Net.Security
      runtime.fedora.23-x64.runtime.native.System.Security.Cryptography
      runtime.fedora.23-x64.runtime.native.System.Security.Cryptography.OpenSsl
      runtime.fedora.24-x64.runtime.native.System runtime.fedora.24-x64.runtime.native.System.IO.Compression
      runtime.fedora.24-x64.runtime.native.System.Net.Http
      runtime.fedora.24-x64.runtime.native.System.Net.Security
      runtime.fedora.24-x64.runtime.native.System.Security.Cryptography
      runtime.fedora.24-x64.runtime.native.System.Security.Cryptography.OpenSsl
      runtime.fedora.27-x64.runtime.native.System runtime.fedora.27-x64.runtime.native.System.IO.Compression
      runtime.fedora.27-x64.runtime.native.System.Net.Http
      runtime.fedora.27-x64.runtime.native.System.Net.Security runtime.fedora.28-x64.runtime.native.System
      runtime.fedora.28-x64.runtime.native.System.IO.Compression
      runtime.fedora.28-x64.runtime.native.System.Net.Http
      runtime.fedora.28-x64.runtime.native.System.Net.Security runtime.opensuse.13.2-x64.runtime.native.System
      runtime.opensuse.13.2-x64.runtime.native.System.IO.Compression
      runtime.opensuse.13.2-x64.runtime.native.System.Net.Http
      runtime.opensuse.13.2-x64.runtime.native.System.Net.Security
      runtime.opensuse.13.2-x64.runtime.native.System.Security.Cryptography
      runtime.opensuse.13.2-x64.runtime.native.System.Security.Cryptography.OpenSsl
      runtime.opensuse.42.1-x64.runtime.native.System
      runtime.opensuse.42.1-x64.runtime.native.System.IO.Compression
      runtime.opensuse.42.1-x64.runtime.native.System.Net.Http
      runtime.opensuse.42.1-x64.runtime.native.System.Net.Security
      runtime.opensuse.42.1-x64.runtime.native.System.Security.Cryptography
      runtime.opensuse.42.1-x64.runtime.native.System.Security.Cryptography.OpenSsl
      runtime.opensuse.42.3-x64.runtime.native.System
      runtime.opensuse.42.3-x64.runtime.native.System.IO.Compression
      runtime.opensuse.42.3-x64.runtime.native.System.Net.Http
      runtime.opensuse.42.3-x64.runtime.native.System.Net.Security runtime.osx.10.10-x64.runtime.native.System
      runtime.osx.10.10-x64.runtime.native.System.IO.Compression
      runtime.osx.10.10-x64.runtime.native.System.Net.Http
      runtime.osx.10.10-x64.runtime.native.System.Net.Security
      runtime.osx.10.10-x64.runtime.native.System.Security.Cryptography
      runtime.osx.10.10-x64.runtime.native.System.Security.Cryptography.Apple
      runtime.osx.10.10-x64.runtime.native.System.Security.Cryptography.OpenSsl
      runtime.rhel.7-x64.runtime.native.System runtime.rhel.7-x64.runtime.native.System.IO.Compression
      runtime.rhel.7-x64.runtime.native.System.Net.Http runtime.rhel.7-x64.runtime.native.System.Net.Security
      runtime.rhel.7-x64.runtime.native.System.Security.Cryptography
      runtime.rhel.7-x64.runtime.native.System.Security.Cryptography.OpenSsl
      runtime.ubuntu.14.04-x64.runtime.native.System runtime.ubuntu.14.04-x64.runtime.native.System.IO.Compression
      runtime.ubuntu.14.04-x64.runtime.native.System.Net.Http
      runtime.ubuntu.14.04-x64.runtime.native.System.Net.Security
      runtime.ubuntu.14.04-x64.runtime.native.System.Security.Cryptography
      runtime.ubuntu.14.04-x64.runtime.native.System.Security.Cryptography.OpenSsl
      runtime.ubuntu.16.04-x64.runtime.native.System runtime.ubuntu.16.04-x64.runtime.native.System.IO.Compression
      runtime.ubuntu.16.04-x64.runtime.native.System.Net.Http
      runtime.ubuntu.16.04-x64.runtime.native.System.Net.Security
      runtime.ubuntu.16.04-x64.runtime.native.System.Security.Cryptography
      runtime.ubuntu.16.04-x64.runtime.native.System.Security.Cryptography.OpenSsl
      runtime.ubuntu.16.10-x64.runtime.native.System runtime.ubuntu.16.10-x64.runtime.native.System.IO.Compression
      runtime.ubuntu.16.10-x64.runtime.native.System.Net.Http
      runtime.ubuntu.16.10-x64.runtime.native.System.Net.Security
      runtime.ubuntu.16.10-x64.runtime.native.System.Security.Cryptography
      runtime.ubuntu.16.10-x64.runtime.native.System.Security.Cryptography.OpenSsl
      runtime.ubuntu.18.04-x64.runtime.native.System runtime.ubuntu.18.04-x64.runtime.native.System.IO.Compression
      runtime.ubuntu.18.04-x64.runtime.native.System.Net.Http
      runtime.ubuntu.18.04-x64.runtime.native.System.Net.Security runtime.unix.Microsoft.Win32.Primitives
      runtime.unix.System.Console runtime.unix.System.Diagnostics.Debug runtime.unix.System.IO.FileSystem
      runtime.unix.System.Net.Primitives runtime.unix.System.Net.Sockets runtime.unix.System.Private.Uri
      runtime.unix.System.Runtime.Extensions runtime.win.Microsoft.Win32.Primitives runtime.win.System.Console
      runtime.win.System.Diagnostics.Debug runtime.win.System.IO.FileSystem runtime.win.System.Net.Primitives
      runtime.win.System.Net.Sockets runtime.win.System.Runtime.Extensions
      runtime.win10-arm64.runtime.native.System.IO.Compression
      runtime.win7-x64.runtime.native.System.IO.Compression runtime.win7-x86.runtime.native.System.IO.Compression
      runtime.win7.System.Private.Uri runtime.win8-arm.runtime.native.System.IO.Compression System.AppContext
      System.Collections System.Collections.Concurrent System.Collections.NonGeneric
      System.Collections.Specialized System.ComponentModel System.ComponentModel.EventBasedAsync
      System.ComponentModel.Primitives System.ComponentModel.TypeConverter System.Console System.Data.Common
      System.Diagnostics.Contracts System.Diagnostics.Debug System.Diagnostics.FileVersionInfo
      System.Diagnostics.Process System.Diagnostics.StackTrace System.Diagnostics.TextWriterTraceListener
      System.Diagnostics.Tools System.Diagnostics.TraceSource System.Diagnostics.Tracing System.Drawing.Primitives
      System.Dynamic.Runtime System.Globalization System.Globalization.Calendars System.Globalization.Extensions
      System.IO System.IO.Compression System.IO.Compression.ZipFile System.IO.FileSystem
      System.IO.FileSystem.DriveInfo System.IO.FileSystem.Primitives System.IO.FileSystem.Watcher
      System.IO.IsolatedStorage System.IO.MemoryMappedFiles System.IO.Pipes System.IO.UnmanagedMemoryStream
      System.Linq System.Linq.Expressions System.Linq.Parallel System.Linq.Queryable System.Net.Http
      System.Net.NameResolution System.Net.NetworkInformation System.Net.Ping System.Net.Primitives
      System.Net.Requests System.Net.Security System.Net.Sockets System.Net.WebHeaderCollection
      System.Net.WebSockets System.Net.WebSockets.Client System.ObjectModel
      System.Private.DataContractSerialization System.Private.Uri System.Reflection System.Reflection.Extensions
      System.Reflection.Primitives System.Resources.Reader System.Resources.ResourceManager
      System.Resources.Writer System.Runtime System.Runtime.CompilerServices.VisualC System.Runtime.Extensions
      System.Runtime.Handles System.Runtime.InteropServices System.Runtime.InteropServices.RuntimeInformation
      System.Runtime.Loader System.Runtime.Numerics System.Runtime.Serialization.Formatters
      System.Runtime.Serialization.Json System.Runtime.Serialization.Primitives System.Runtime.Serialization.Xml
      System.Security.Claims System.Security.Cryptography.Algorithms System.Security.Cryptography.Csp
      System.Security.Cryptography.Encoding System.Security.Cryptography.Primitives
      System.Security.Cryptography.X509Certificates System.Security.Principal System.Security.SecureString
      System.Text.Encoding System.Text.Encoding.Extensions System.Text.RegularExpressions System.Threading
      System.Threading.Overlapped System.Threading.Tasks System.Threading.Tasks.Parallel System.Threading.Thread
      System.Threading.ThreadPool System.Threading.Timer System.Xml.ReaderWriter System.Xml.XDocument
      System.Xml.XmlDocument System.Xml.XmlSerializer System.Xml.XPath`,
  },
  {
    steps: [
      ['2.0', '4.4'],
      ['2.1', '4.5'],
      ['3.0', '4.6'],
      ['3.1', '4.7'],
      ['5.0', '5.0'],
    ],
    ids: `Microsoft.Win32.Registry System.Security.Cryptography.OpenSsl System.Security.Principal.Windows`,
  },
  {
    steps: [
      ['2.0', '4.3'],
      ['10.0', 'none'],
    ],
    ids: `runtime.debian.9-x64.runtime.native.System.Security.Cryptography
      runtime.debian.9-x64.runtime.native.System.Security.Cryptography.OpenSsl
      runtime.fedora.27-x64.runtime.native.System.Security.Cryptography
      runtime.fedora.27-x64.runtime.native.System.Security.Cryptography.OpenSsl
      runtime.fedora.28-x64.runtime.native.System.Security.Cryptography
      runtime.fedora.28-x64.runtime.native.System.Security.Cryptography.OpenSsl
      runtime.native.System.Security.Cryptography runtime.native.System.Security.Cryptography.Apple
      runtime.native.System.Security.Cryptography.OpenSsl
      runtime.opensuse.42.3-x64.runtime.native.System.Security.Cryptography
      runtime.opensuse.42.3-x64.runtime.native.System.Security.Cryptography.OpenSsl
      runtime.ubuntu.18.04-x64.runtime.native.System.Security.Cryptography
      runtime.ubuntu.18.04-x64.runtime.native.System.Security.Cryptography.OpenSsl`,
  },
  {
    steps: [['2.0', '4.0']],
    ids: `runtime.win10-arm-aot.runtime.native.System.IO.Compression
      runtime.win10-x64-aot.runtime.native.System.IO.Compression
      runtime.win10-x86-aot.runtime.native.System.IO.Compression`,
  },
  {
    steps: [
      ['2.0', '4.4'],
      ['2.1', '4.6'],
      ['9.0', '5.0'],
    ],
    ids: `System.Buffers System.Numerics.Vectors System.Threading.Tasks.Extensions`,
  },
  {
    steps: [
      ['2.0', '1.4'],
      ['2.1', '1.5'],
      ['3.0', '1.6'],
      ['3.1', '1.7'],
      ['5.0', 'own'],
    ],
    ids: `System.Collections.Immutable`,
  },
  {
    steps: [
      ['2.0', '4.4'],
      ['2.1', '4.5'],
      ['3.0', '4.6'],
      ['3.1', '4.7'],
      ['5.0', '5.0'],
      ['10.0', '4.3'],
    ],
    ids: `System.ComponentModel.Annotations`,
  },
  {
    steps: [
      ['3.0', '4.5'],
      ['10.0', '4.4'],
    ],
    ids: `System.Data.DataSetExtensions`,
  },
  {
    steps: [
      ['2.0', '4.4'],
      ['2.1', '4.5'],
      ['3.0', '4.6'],
      ['3.1', '4.7'],
      ['5.0', 'own'],
    ],
    ids: `System.Diagnostics.DiagnosticSource`,
  },
  { steps: [['5.0', 'own']], ids: `System.Formats.Asn1 System.Net.Http.Json` },
  { steps: [['9.0', 'own']], ids: `System.Formats.Tar System.IO.Pipelines` },
  {
    steps: [
      ['2.0', '4.4'],
      ['2.1', '4.5'],
      ['3.0', '4.6'],
      ['3.1', '4.7'],
      ['5.0', '5.0'],
      ['10.0', '4.4'],
    ],
    ids: `System.IO.FileSystem.AccessControl`,
  },
  {
    steps: [
      ['2.1', '4.5'],
      ['3.0', '4.6'],
      ['10.0', '5.0'],
    ],
    ids: `System.IO.Pipes.AccessControl`,
  },
  {
    steps: [['10.0', 'own']],
    ids: `System.Linq.AsyncEnumerable System.Net.ServerSentEvents System.Threading.AccessControl`,
  },
  {
    steps: [
      ['2.1', '4.6'],
      ['9.0', '5.0'],
    ],
    ids: `System.Memory`,
  },
  {
    steps: [
      ['2.0', '4.4'],
      ['2.1', '4.5'],
      ['3.0', '4.6'],
      ['3.1', '4.8'],
      ['9.0', '6.0'],
    ],
    ids: `System.Reflection.DispatchProxy`,
  },
  {
    steps: [['2.0', '4.7']],
    ids: `System.Reflection.Emit System.Reflection.Emit.ILGeneration System.Reflection.Emit.Lightweight`,
  },
  {
    steps: [
      ['2.0', '1.5'],
      ['2.1', '1.6'],
      ['3.0', '1.7'],
      ['3.1', '1.8'],
      ['5.0', 'own'],
    ],
    ids: `System.Reflection.Metadata`,
  },
  {
    steps: [
      ['2.0', '4.7'],
      ['10.0', '4.3'],
    ],
    ids: `System.Reflection.TypeExtensions`,
  },
  {
    steps: [
      ['3.0', '4.6'],
      ['3.1', '4.7'],
      ['5.0', '5.0'],
      ['6.0', '6.1'],
      ['9.0', '7.0'],
    ],
    ids: `System.Runtime.CompilerServices.Unsafe`,
  },
  {
    steps: [
      ['2.0', '4.3'],
      ['5.0', 'none'],
    ],
    ids: `System.Runtime.InteropServices.WindowsRuntime`,
  },
  {
    steps: [
      ['3.0', '4.6'],
      ['3.1', '4.7'],
      ['5.0', 'none'],
    ],
    ids: `System.Runtime.WindowsRuntime System.Runtime.WindowsRuntime.UI.Xaml`,
  },
  {
    steps: [
      ['2.0', '4.4'],
      ['2.1', '4.5'],
      ['3.0', '4.6'],
      ['3.1', '4.7'],
      ['5.0', '5.0'],
      ['6.0', '6.0'],
    ],
    ids: `System.Security.AccessControl`,
  },
  {
    steps: [
      ['2.0', '4.4'],
      ['2.1', '4.5'],
      ['3.0', '4.6'],
      ['10.0', '5.0'],
    ],
    ids: `System.Security.Cryptography.Cng`,
  },
  {
    steps: [
      ['3.0', '4.6'],
      ['3.1', '4.7'],
      ['5.0', 'own'],
    ],
    ids: `System.Text.Encoding.CodePages System.Text.Encodings.Web System.Text.Json System.Threading.Channels`,
  },
  {
    steps: [
      ['2.0', '4.8'],
      ['2.1', '4.9'],
      ['3.0', '4.10'],
      ['3.1', '4.11'],
      ['5.0', 'own'],
    ],
    ids: `System.Threading.Tasks.Dataflow`,
  },
  {
    steps: [
      ['2.0', '4.6'],
      ['10.0', '4.5'],
    ],
    ids: `System.ValueTuple`,
  },
  {
    steps: [
      ['2.0', '4.3'],
      ['9.0', '5.0'],
    ],
    ids: `System.Xml.XPath.XDocument`,
  },
];
