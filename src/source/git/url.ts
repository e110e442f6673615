const URL_FORM = /^[a-z][a-z+]*:\/\/(?:[^/]*@)?([^/:]*)(?::\d*)?(.*)$/s;
const SCP_FORM = /^(?:[^/@]*@)?([^/:]+):(.*)$/s;

/** Equal for the HTTPS and SSH addresses of one repository. */
export function repositoryKey(url: string): string {
  const lower = url.trim().toLowerCase();
  const [, host = '', path = lower] = URL_FORM.exec(lower) ?? SCP_FORM.exec(lower) ?? [];
  const parts = path.split('/').filter((part) => part !== '' && part !== '_git');
  // Azure DevOps has another host and path for SSH.
  const isAzureSsh = host === 'ssh.dev.azure.com' && parts[0] === 'v3';
  return (isAzureSsh ? ['dev.azure.com', ...parts.slice(1)] : [host, ...parts]).join('/').replace(/\.git$/, '');
}

/** An HTTP address can hold a token, and any address a password, even one that is mistyped. */
export function withoutCredentials(url: string): string {
  return url.replace(/^(\s*https?:\/\/)[^/]*@/i, '$1').replace(/(?<![^/\s])[^/\s:@]*:[^/\s]*@/g, '');
}
