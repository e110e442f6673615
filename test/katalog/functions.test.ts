import { expect, test } from 'vitest';
import { pureFunctions } from '../../src/expand/katalog/functions/index.ts';
import { builtinFunctions } from '../../src/template/builtins.ts';
import { attempt, data } from './templates.ts';

const container = { image: 'web:1', env: [{ name: 'MODE', value: 'fast' }], ports: [{ containerPort: 80 }] };
const input = {
  ...data,
  cron: { minute: '*/5', hour: 2 },
  served: {
    metadata: {
      annotations: { count: '3', 'inrun.dev/serve-target': 'site', 'orkestra.orkspace.io/serve-alias': 'public' },
    },
    spec: {
      minReplicas: 2,
      ingressClassName: 'nginx',
      rules: [{ host: 'a.io' }, {}, { host: 'b.io' }],
      tls: [{ hosts: ['a.io', 'b.io'] }],
      accessModes: ['ReadWriteOnce'],
      resources: { requests: { storage: '1Gi' } },
    },
  },
  object: {
    metadata: { name: 'blog', namespace: 'shop', labels: { tier: 'web' }, annotations: { note: 'hi' } },
    spec: { resources: { requests: { cpu: '1' } }, template: { spec: { containers: [container] } } },
  },
};

/** One `expression => output` per line or between semicolons. */
const CASES = `
.x | default "2" => 2; .n | default 2 => 3; .z | default 2 => 2; .no | default 2 => 2; .none | default 2 => 2
default .n 2 => 2; getOr .x 2 => 2; getOr .n 2 => 3; coalesce .x .e .s => web; empty .blank => true; notEmpty .l => true
ternary "false" 1 2 => 1; ternary .z 1 2 => 2; boolTernary .t 1 2 => 1; boolTernary "false" 1 2 => 2
eqTernary .n "3" 1 2 => 1; boolDefault .no true => false; boolDefault .x true => true
getStringOr .n "d" => d; getStringOr .s "d" => web; getIntOr .s 7 => 7; getIntOr .z 7 => 0; getBoolOr .s true => true
toLower "ÄB" => äb; toUpper .u => GRÖßE 😀; toLower .x | len => 0; toUpper .n => 3; trimSpace " a " => a
trim "-_a-b_" "_-" => a-b; trimPrefix "v1" "v" => 1; trimSuffix "a.io" ".io" => a; trimSuffix "a" "" => a
hasPrefix .s "we" => true; hasSuffix .s "we" => false; contains .s "e" => true
replace "a.b.c" "." "$&" => a$&b$&c; replace "ab" "" "-" => -a-b-; split "a,b" "," => [a b]; split "" "," => []
join .nums "," => 1,2,3; repeat "ab" .n => ababab; camelToKebab "HTTPRequest" => http-request
camelToKebab "myApp2Go" => my-app2-go; truncate "abcdefgh" 6 => abc...; truncate "abcdefgh" .n => abc
truncate "abcd" 4 => abcd; truncateName "größe" 3 => gr; slugify " My_App!! v2 " => my-app-v2
toBase64 "hé" => aMOp; fromBase64 "aMOp" => hé; fromBase64 "a!" | len => 0; sha256sum "abc" => ba7816bf
add .n "4" => 7; sub 1 .f => -1.5; mul .big 2 => 2000000; div 7 2 => 3.5; div 6 2 => 3; mod 7 .n => 1
min 1 2 => 1; max 1 2 => 2; clamp 9 1 5 => 5; clamp 0 1 5 => 1; abs .neg => 42
parseQuantity "100m" => 0.1; parseQuantity "1Gi" | toInt => 1073741824; sumQuantity "1Gi" "512Mi" => 1536Mi
formatQuantity (div (parseQuantity "1") 4) => 250m; formatQuantity 1.001 => 1001m
typeOf .l => slice; typeOf .f => number; typeOf .x => null; typeMap .m => true; typeList .m => false
typeString .e => true; typeNumber "1" => false; typeBool .no => true; typeNull .nul => true
isScalar .n => true; isComposite .l => true; toInt 3.7 => 3; toInt true => 1; toInt "12" => 12; toFloat .big => 1e+06
toBool "yes" => true; toBool .z => false; toString .f => 2.5; toList "a, b" => [a b]
toJSON .mixed => [1,"two",null,[3.5],{"k":false}]; toJson "<" => "\\u003c"; asString .l => ["a","b","c"]; asString .n => 3
asList "[1]" => [1]; asList .n => []; (asMap \`{"a":1}\`).a => 1
listHas .nums 2 => true; listHas .x 2 => false; listGet .l 1 => b; listGet .l 9 => <no value>; listLen .l => 3
mapGet .m "a-b" => dash; mapKeys .m => [a a-b b deep]; mapValues .cron => [2 */5]
mapPick .m "a" "q" => map[a:x]; mapOmit .cron "hour" => map[minute:*/5]; get . "m" "deep" "er" => est; get .x "a" => <no value>
getLabel .object "tier" => web; getAnnotation .object "note" => hi; (meta .object).name => blog; len (spec .object) => 2
labels .object => map[tier:web]; annotations .x => map[]; name .object => blog; namespace .object => shop
resourceName .object => blog; resourceNamespace .object => shop; resourceCPU .object => 1; resourceMemory .object | len => 0
containerImage .object 0 => web:1; containerEnv .object 0 "MODE" => fast; containerPort .object 0 80 => true
hasLabel .object "tier" => true; hasAnnotation .object "x" => false; getLabelInt .object "tier" => 0
getAnnotationInt .served "count" => 3; labelMatches .object "tier" "web" => true; labelMatches .object "tier" => false
getServeTarget .served => site; hasServeTarget .served => true; getServeAlias .served => public; hasServeAlias .object => false
getServeSource .served | len => 0; hasServeSource .served => false; isDirectApply .served => false; isDirectApply .object => true
desiredReplicas .object => 1; hpaMinReplicas .served => 2; hpaMaxReplicas .served => 0; ingressClassName .served => nginx
ingressRules .served => a.io, b.io; ingressTLSHosts .served => a.io, b.io; pvcAccessModes .served => ReadWriteOnce
pvcCapacity .served => 1Gi; pvcStorageClass .served | len => 0; inCluster => true
concat "*." .s .n => *.web3; lookup .s "db" "one" "web" "two" "web" "three" => two; lookup "a" "a" | len => 0
isEmpty .x => true; isEmpty .blank => true; isEmpty .z => false; subtractQuantity "1Gi" "512Mi" => 512Mi
subtractQuantity "100m" "200m" => -100m; domainHost " https://acme.example.com:8080/ " => acme.example.com:8080
domainHost .n | len => 0; domainBare "https://www.acme.com/" => acme.com
repoSlug "git@github.com:myorg/Payments_API.git" => payments-api; repoName "myorg/payments.git" => payments
repoOrg "git@github.com:myorg/payments.git" => myorg; repoHost "https://github.com/myorg/payments/" => github.com
repoSSHToHTTPS "git@github.com:a/b.git" => https://github.com/a/b; repoHTTPSToSSH "https://github.com/a/b" => git@github.com:a/b.git
gitShortCommit "a3f5c2b9d1" => a3f5c2b; gitIsCommit "a3f5c2" => false; gitDefaultBranch .x => main; gitChanged "True" => true
gitRefShort "refs/tags/v1" => v1; gitRefShort "refs/pull/42/merge" => 42; gitRefShort "a/b" => a/b
dockerRegistry "localhost:5000/a/b:1" => localhost:5000; dockerRegistry "a/b:1" | len => 0; dockerRepo "ghcr.io/a/b:1" => a/b
dockerName "ghcr.io/a/b@sha256:1" => b; dockerTag "r.io:5000/b" => latest; dockerNoTag "r.io:5000/b:1@sha256:1" => r.io:5000/b
dockerWithTag "a/b:1" 2 => a/b:2; dockerWithDigest "b:1@sha256:1" "sha256:2" => b:1@sha256:2; dockerHasDigest "" => false
dockerCommitTag "r.io/" "/a/b" "a3f5c2b9d1" => r.io/a/b:a3f5c2b; dockerBuildSucceeded .x => false
isDNS1123Subdomain "My_App" => false; isValidLabelKey "a.io/tier" => true; isValidAnnotationKey "bad key" => false
isValidLabelValue "" => true; isValidEmail "team@myorg.io" => true; isValidEmail "Team <team@myorg.io>" => false
isValidURL "https://example.com/a" => true; isValidURL "ftp://example.com" => false; isValidJSON "null" => true
isValidGitRepository "git@github.com:a/b.git" => true; isValidGitRepository "not a repo" => false; isValidJSON "{no" => false
isValidImageRef "registry.io:5000/team/app:latest" => true; isValidImageRef "MyOrg/App" => false; isValidImageRef "" => false
isValidPort 8080 => true; isValidPort "70000" => false
cronExpr 0 .n .x "" 1 => 0 3 * * 1; cronFromMap .cron => */5 2 * * *; cronFromAny "@daily" => 0 0 * * *
cronNormalize " 1  2 * * * " => 1 2 * * *; (cronToMap "@weekly").dayOfWeek => 0; cronValid "* *" => false
cronDescribe "0 2 * * 1" => At 02:00 on Mondays; cronDescribe "*/5 * * * *" => Every 5 minutes; cronField "1 2 3 4 5" 2 => 3
cronMinute "1 2 3 4 5" => 1; cronHour "1 2 3 4 5" => 2; cronDom "1 2 3 4 5" => 3; cronMonth "1 2 3 4 5" => 4; cronDow "" => *
semverMajor "v1.2.3" => 1; semverMinor "1.2" => 2; semverPatch "1.2" => 0; semverValid "1.x" => false
semverCompare "1.10.0" "1.9.0" => 1; semverCompare "1.0.0-rc.2" "1.0.0-rc.10" => -1; semverCompare "1.0.0" "1.0.0-a" => 1
semverBump "1.2.3" "minor" => 1.3.0; semverBump "2.1.0-rc1" "patch" => 2.1.1
semverConstraint "1.9.0" "^1.2" => true; semverConstraint "0.3.0" "^0.2.1" => false; semverConstraint "1.3.0" "~1.2" => false
semverConstraint "1.5.0" ">= 1.2.0, <2" => true; semverConstraint "3.0.0" "1.x || 2.x" => false
semverConstraint "1.4.9" "1.2 - 1.4" => true; semverConstraint "2.0.0-rc1" ">=1" => false
cidrContains "10.0.0.0/8" "10.1.2.3" => true; cidrContains "bad" "10.1.2.3" => false; ipValid "2001:db8::1" => true
ipIsPrivate "172.32.0.1" => false; ipIsPrivate "fd00::1" => true
durationSeconds "1h30m" => 5400; durationSeconds "7d" => 604800; durationValid "5" => false
durationAdd "5m" "30s" => 5m30s; durationAdd "1h" "0.5s" => 1h0m0.5s; durationAdd "10ms" "0" => 10ms
timeFormat "2026-04-03T14:05:06+02:00" "Mon Jan _2 3:04PM 2006 Z07:00" => Fri Apr  3 2:05PM 2026 +02:00
timeFormat "2026-04-13" "02.01.06 15:04:05.000 MST" => 13.04.26 00:00:00.000 UTC; timeFormat "2026-02-30" "2006" | len => 0`
  .trim()
  .split(/\n|; /)
  .map((row) => row.split(' => '));

test.each(CASES)('%s', (expression, output) => {
  expect(attempt(`{{ ${expression} }}`, input)).toBe(output);
});

test('each function of Orkestra has a case', () => {
  const used = new Set(CASES.flatMap(([expression]) => expression.split(/\W+/)));
  const untested = [...pureFunctions().keys()].filter((name) => !used.has(name) && !(name in builtinFunctions()));
  expect(untested).toEqual([]);
});

test.each([
  ['div 1 0', 'div: division by zero'],
  ['add .x 1', 'add: a number is missing'],
  ['add .s 1', 'add: this string is not a number'],
  ['add 1 2 3', 'add takes 2 arguments, not 3'],
  ['toBool .s', 'toBool: this is not a boolean'],
  ['sumQuantity .s 1', 'sumQuantity: this is not a quantity'],
  ['cronNormalize "* *"', 'cronNormalize: a schedule has 5 fields, not 2'],
  ['.m.x.y | default 1', 'cannot read .y: .m.x is not set'],
])('%s fails without quoting data', (expression, message) => {
  expect(attempt(`{{ ${expression} }}`)).toMatchObject({ message });
});

test.each(['randomHex 4', 'uuidv4', 'cronJobLastJobName .m', 'timeSince .s', 'allReplicasReady .m', 'podNames .m'])(
  '%s needs the operator',
  (call) => {
    expect(attempt(`{{ ${call} }}`).kind).toBe('runtime');
  },
);
