/**
 * Prefixes under which nuget.org lets only the owner publish, so that an id below one imitates nothing.
 * https://learn.microsoft.com/nuget/nuget-org/id-prefix-reservation
 */
export const RESERVED_NUGET_PREFIXES = [
  'Microsoft',
  'System',
  'Azure',
  'AWSSDK',
  'Google',
  'JetBrains',
  'DevExpress',
  'Syncfusion',
  'Telerik',
];

/** Widely used ids, model-written from general knowledge. A head followed by tails stands for `Head.Tail`; `.` is the head itself. */
const FAMILIES = `
Newtonsoft.Json: . Bson Schema
Serilog: . AspNetCore Exceptions Expressions Extensions.Hosting Extensions.Logging Formatting.Compact Settings.Configuration
Serilog.Sinks: Console File Debug Async Seq Elasticsearch ApplicationInsights MSSqlServer PeriodicBatching RollingFile Http OpenTelemetry
Serilog.Enrichers: Environment Thread Process
Microsoft.Extensions: DependencyInjection Logging Configuration Options Hosting Http Primitives Caching.Memory Configuration.Json Logging.Console
Microsoft.EntityFrameworkCore: . SqlServer Sqlite Design Tools Relational InMemory
Microsoft: NET.Test.Sdk Data.SqlClient Data.Sqlite Identity.Client Graph CSharp ApplicationInsights Playwright SemanticKernel AspNet.Mvc AspNet.WebApi.Client
System: Text.Json Memory Buffers Collections.Immutable Data.SqlClient Drawing.Common IdentityModel.Tokens.Jwt Net.Http Reactive Linq.Async
Azure: Core Identity Storage.Blobs Storage.Queues Messaging.ServiceBus Security.KeyVault.Secrets AI.OpenAI
AWSSDK: Core S3 SQS DynamoDBv2 Lambda SecretsManager SecurityToken SimpleNotificationService
Amazon.Lambda: Core APIGatewayEvents Serialization.SystemTextJson
Google: Protobuf Apis Apis.Auth Cloud.Storage.V1
Grpc: Core Core.Api Tools AspNetCore Net.Client Net.Common Net.ClientFactory
xunit: . core assert analyzers abstractions runner.visualstudio runner.console extensibility.core extensibility.execution v3 v3.core v3.assert
NUnit: . Analyzers ConsoleRunner Console
MSTest: . TestFramework TestAdapter
coverlet: collector msbuild
Swashbuckle: . Core AspNetCore AspNetCore.Swagger AspNetCore.SwaggerGen AspNetCore.SwaggerUI AspNetCore.Annotations AspNetCore.Filters AspNetCore.Newtonsoft
NSwag: AspNetCore Core MSBuild Annotations
AutoMapper: . Collection Extensions.Microsoft.DependencyInjection
Autofac: . Extensions.DependencyInjection Mvc5 WebApi2 Mvc4 WebApi
AutoFixture: . AutoMoq Xunit2 Xunit3 Xunit NUnit3 NUnit4 AutoNSubstitute
FluentValidation: . AspNetCore DependencyInjectionExtensions
FluentMigrator: . Runner
MediatR: . Contracts Extensions.Microsoft.DependencyInjection
Polly: . Core Extensions Extensions.Http Contrib.WaitAndRetry
Dapper: . Contrib SqlBuilder StrongName
NLog: . Web Web.AspNetCore Extensions.Logging Config Schema
Npgsql: . EntityFrameworkCore.PostgreSQL
Castle: Core Windsor
MongoDB: Driver Driver.Core Bson
MassTransit: . RabbitMQ Abstractions Azure.ServiceBus.Core
Hangfire: . Core AspNetCore NetCore SqlServer PostgreSql MemoryStorage
Quartz: . AspNetCore Extensions.Hosting
OpenTelemetry: . Api Extensions.Hosting Exporter.Console Exporter.OpenTelemetryProtocol Instrumentation.AspNetCore Instrumentation.Http Instrumentation.Runtime
AspNetCore.HealthChecks: UI UI.Client SqlServer Redis NpgSql
Asp.Versioning: Mvc Http Mvc.ApiExplorer
Selenium: WebDriver Support WebDriver.ChromeDriver
SixLabors: ImageSharp ImageSharp.Drawing Fonts
SkiaSharp: . NativeAssets.Linux NativeAssets.Win32
Avalonia: . Desktop Diagnostics ReactiveUI Themes.Fluent
CommunityToolkit: Mvvm Maui Diagnostics HighPerformance
Prism: Core Wpf Unity DryIoc
Humanizer: . Core
Sentry: . AspNetCore Serilog
Refit: . HttpClientFactory
RestSharp: . Serializers.NewtonsoftJson
Flurl: . Http
NodaTime: . Serialization.JsonNet
MessagePack: . Annotations
Testcontainers: . PostgreSql MsSql MySql Redis
Spectre.Console: . Cli
SQLitePCLRaw: core bundle_e_sqlite3 bundle_green lib.e_sqlite3
StackExchange: Redis Redis.Extensions.Core
Oracle: ManagedDataAccess ManagedDataAccess.Core EntityFrameworkCore
MySql: Data EntityFrameworkCore
Elastic: Clients.Elasticsearch Apm
Confluent: Kafka SchemaRegistry
Discord.Net: . Core Commands Rest WebSocket Webhook
Nethereum: Web3 Signer Accounts Contracts Util HdWallet
Solnet: Wallet Rpc Programs
NuGet: Frameworks Versioning Protocol Packaging Common Configuration
Xamarin: Forms Essentials
Guna: UI2.WinForms UI.WinForms
LiveCharts: . Wpf WinForms
OxyPlot: Core Wpf
ServiceStack: . Text Redis OrmLite Client
Akka: . Remote Cluster Streams
Ardalis: GuardClauses Specification Result SmartEnum
Blazored: LocalStorage SessionStorage Toast Modal
Magick.NET: Core
ZXing: Net
Duende: IdentityServer IdentityModel
OpenIddict: . AspNetCore EntityFrameworkCore
Verify: . Xunit XunitV3 NUnit
jQuery: . Validation UI.Combined
`;

const SINGLES = `
Moq NSubstitute FakeItEasy FluentAssertions AwesomeAssertions Shouldly Bogus NUnit3TestAdapter NUnitTestAdapter SpecFlow Reqnroll TUnit FsCheck
BenchmarkDotNet WireMock.Net RichardSzalay.MockHttp Respawn ReportGenerator OpenCover log4net Common.Logging EntityFramework NHibernate
FluentNHibernate linq2db LiteDB Marten MySqlConnector Pomelo.EntityFrameworkCore.MySql sqlite-net-pcl RavenDB.Client CassandraCSharpDriver
Neo4j.Driver Snowflake.Data SqlKata PetaPoco NPoco dbup-core dbup-sqlserver EFCore.BulkExtensions EFCore.NamingConventions NetTopologySuite
NEST Elasticsearch.Net RabbitMQ.Client EasyNetQ NServiceBus Rebus NetMQ MQTTnet NATS.Client NATS.Net CsvHelper EPPlus ClosedXML NPOI ExcelDataReader
DocumentFormat.OpenXml iTextSharp itext7 itext PDFsharp PdfSharpCore QuestPDF PdfPig IronPdf Aspose.Words Aspose.Cells Aspose.PDF DinkToPdf
HtmlAgilityPack AngleSharp HtmlSanitizer Markdig YamlDotNet Tomlyn NJsonSchema JsonSchema.Net Utf8Json protobuf-net MemoryPack SharpZipLib
SharpCompress DotNetZip ZstdSharp.Port K4os.Compression.LZ4 Snappier MailKit MimeKit SendGrid Twilio FluentEmail.Core Stripe.net Braintree PayPal
PayPalCheckoutSdk Plaid.Net Coinbase Coinbase.Pro Binance.Net Bybit.Net Kucoin.Net CryptoExchange.Net NBitcoin Telegram.Bot DSharpPlus
DiscordRichPresence Octokit LibGit2Sharp SlackAPI OpenAI OllamaSharp Anthropic.SDK ModelContextProtocol FirebaseAdmin BouncyCastle
BouncyCastle.Cryptography Portable.BouncyCastle BCrypt.Net BCrypt.Net-Next BCrypt.Net-Core jose-jwt JWT Otp.NET IdentityModel IdentityServer4 IdentityServer3
Auth0.AuthenticationApi SSH.NET FluentFTP WinSCP DnsClient Ninject Unity SimpleInjector StructureMap Lamar DryIoc LightInject Scrutor
CommonServiceLocator Mapster Riok.Mapperly morelinq LinqKit LanguageExt.Core OneOf FluentResults CSharpFunctionalExtensions ErrorOr Stateless
Nito.AsyncEx Cronos NCrontab Coravel Topshelf TimeZoneConverter UnitsNet MathNet.Numerics CommandLineParser McMaster.Extensions.CommandLineUtils
CliWrap Terminal.Gui Colorful.Console ConsoleTables Handlebars.Net Scriban DotLiquid Fluid.Core RazorLight RazorEngine Jint NLua MoonSharp
IronPython pythonnet Mono.Cecil Mono.Options dnlib Lib.Harmony HarmonyX Fody Costura.Fody PropertyChanged.Fody PostSharp StyleCop.Analyzers
SonarAnalyzer.CSharp Roslynator.Analyzers Meziantou.Analyzer JetBrains.Annotations Nerdbank.GitVersioning GitVersion.MsBuild MinVer PolySharp
Cake.Core Nuke.Common FSharp.Core FSharp.Data NETStandard.Library Owin WebGrease Antlr Antlr4 Antlr3.Runtime Antlr4.Runtime Antlr4.Runtime.Standard
Modernizr bootstrap Respond WebActivatorEx knockoutjs popper.js Moment.js FontAwesome Elmah MiniProfiler.AspNetCore.Mvc Ocelot Yarp.ReverseProxy
FastEndpoints Carter Nancy GraphQL GraphQL.Client HotChocolate.AspNetCore Scalar.AspNetCore AspNetCoreRateLimit prometheus-net
prometheus-net.AspNetCore Datadog.Trace NewRelic.Agent Consul VaultSharp KubernetesClient Docker.DotNet Dapr.Client Minio LaunchDarkly.ServerSdk
LazyCache ZiggyCreatures.FusionCache Lucene.Net MudBlazor Radzen.Blazor Blazorise bunit ReactiveUI DynamicData Splat Caliburn.Micro MvvmLight
MahApps.Metro MaterialDesignThemes MaterialDesignColors MaterialSkin MetroFramework HandyControl WPF-UI AvalonEdit Extended.Wpf.Toolkit
Siticone.Desktop.UI Bunifu.UI.WinForms CefSharp.Common CefSharp.Wpf CefSharp.WinForms ScottPlot PuppeteerSharp QRCoder Tesseract OpenCvSharp4
Emgu.CV NAudio FFMpegCore YoutubeExplode TagLibSharp OpenTK SharpDX Silk.NET MonoGame.Framework.DesktopGL SteamKit2 Steamworks.NET
libphonenumber-csharp MaxMind.GeoIP2 UAParser DotNetEnv dotenv.net Ical.Net DiffPlex Semver Ulid Hashids.net Pipelines.Sockets.Unofficial
WindowsAzure.Storage Umbraco.Cms Volo.Abp.Core WebSocketSharp Websocket.Client TextCopy InputSimulator TaskScheduler
`;

/** The best known of the ids above. */
export const TOP_NUGET_IDS = `
Newtonsoft.Json Serilog AutoMapper Dapper Polly Moq xunit NUnit NLog log4net MediatR RestSharp Autofac Npgsql Hangfire MailKit EPPlus
CsvHelper FluentValidation FluentAssertions EntityFramework Castle.Core StackExchange.Redis Swashbuckle.AspNetCore MongoDB.Driver
RabbitMQ.Client HtmlAgilityPack NSubstitute MySql.Data Discord.Net Telegram.Bot Stripe.net NBitcoin Guna.UI2.WinForms
`
  .trim()
  .split(/\s+/);

export function popularNugetIds(): string[] {
  const inFamilies = FAMILIES.trim()
    .split('\n')
    .flatMap((line) => {
      const [head = '', ...tails] = line.split(/:? /);
      return tails.map((tail) => (tail === '.' ? head : `${head}.${tail}`));
    });
  return [...inFamilies, ...SINGLES.trim().split(/\s+/)];
}
