import type { Creation } from '../../api/creation-settings.ts';

const NAME = '{metadata.name}';

function secrets(...names: string[]): Creation {
  return { kind: 'Secret', names };
}

function configMaps(...names: string[]): Creation {
  return { kind: 'ConfigMap', names };
}

function annotated(creation: Creation, ...keys: string[]): Creation {
  return { ...creation, when: keys.map((key) => `metadata.annotations[${key}]`) };
}

function everywhere(creation: Creation): Creation {
  return { ...creation, anyNamespace: true };
}

function issued(names: string): Creation {
  const keys = ['cert-manager.io/issuer', 'cert-manager.io/cluster-issuer', 'kubernetes.io/tls-acme'];
  return annotated(secrets(names), ...keys);
}

/** Copied to other namespaces, or filled in where it stands. */
function completed(creation: Creation): Creation[] {
  const copiers = [
    'reflector.v1.k8s.emberstack.com/reflection-auto-enabled',
    'replicator.v1.mittwald.de/replicate-to',
    'replicator.v1.mittwald.de/replicate-to-matching',
    'kubed.appscode.com/sync',
  ];
  const fillers = [
    'reflector.v1.k8s.emberstack.com/reflects',
    'replicator.v1.mittwald.de/replicate-from',
    'secret-generator.v1.mittwald.de/autogenerate',
    'secret-generator.v1.mittwald.de/type',
    'service.beta.openshift.io/inject-cabundle',
    'kubernetes.io/service-account.name',
  ];
  return [
    everywhere(annotated(creation, ...copiers)),
    annotated(creation, ...fillers),
    { ...creation, when: ['metadata.labels[config.openshift.io/inject-trusted-cabundle]'] },
  ];
}

function forEach(kinds: string, group: string, ...creations: Creation[]): Record<string, Creation[]> {
  return Object.fromEntries(kinds.split(' ').map((kind) => [`${kind}.${group}`, creations]));
}

/**
 * What controllers make or fill in for an object, in the form of `Config.spec.creates`.
 * Azure Service Operator and the secrets driver are in `exportsOf`, since `output.duplicate` reads those too.
 */
export function builtInCreations(): Readonly<Record<string, readonly Creation[]>> {
  return {
    // Crossplane's claims and managed resources.
    '*': [everywhere(secrets('{spec.writeConnectionSecretToRef.name}'))],
    Secret: completed(secrets(NAME)),
    ConfigMap: completed(configMaps(NAME)),
    Service: [
      secrets(
        '{metadata.annotations[service.beta.openshift.io/serving-cert-secret-name]}',
        '{metadata.annotations[service.alpha.openshift.io/serving-cert-secret-name]}',
      ),
    ],
    'StatefulSet.apps': [
      { kind: 'PersistentVolumeClaim', names: [`{spec.volumeClaimTemplates.*.metadata.name}-${NAME}-*`] },
    ],

    'Certificate.cert-manager.io': [secrets('{spec.secretName}')],
    'Ingress.networking.k8s.io': [issued('{spec.tls.*.secretName}')],
    'Gateway.gateway.networking.k8s.io': [issued('{spec.listeners.*.tls.certificateRefs.*.name}')],
    'Bundle.trust.cert-manager.io': [
      everywhere({ ...configMaps(NAME), when: ['spec.target.configMap'] }),
      everywhere({ ...secrets(NAME), when: ['spec.target.secret'] }),
    ],

    'ExternalSecret.external-secrets.io': [secrets('{spec.target.name|metadata.name}')],
    'ClusterExternalSecret.external-secrets.io': [
      everywhere(secrets('{spec.externalSecretSpec.target.name|spec.externalSecretName|metadata.name}')),
    ],
    'SealedSecret.bitnami.com': [secrets('{spec.template.metadata.name|metadata.name}')],
    'OnePasswordItem.onepassword.com': [secrets(NAME)],
    'SopsSecret.isindir.github.com': [secrets('{spec.secretTemplates.*.name}')],
    'VaultSecret.ricoberger.de': [secrets(NAME)],
    'BitwardenSecret.k8s.bitwarden.com': [secrets('{spec.secretName}')],
    'DopplerSecret.secrets.doppler.com': [everywhere(secrets('{spec.managedSecret.name}'))],
    'InfisicalSecret.secrets.infisical.com': [
      everywhere(
        secrets('{spec.managedSecretReference.secretName}', '{spec.managedKubeSecretReferences.*.secretName}'),
      ),
    ],
    'AzureKeyVaultSecret.spv.no': [secrets('{spec.output.secret.name}'), configMaps('{spec.output.configMap.name}')],
    'ClusterSecret.clustersecret.io': [everywhere(secrets(NAME))],
    ...forEach(
      'VaultStaticSecret VaultDynamicSecret VaultPKISecret',
      'secrets.hashicorp.com',
      secrets('{spec.destination.name}'),
    ),
    ...forEach('StringSecret BasicAuth SSHKeyPair', 'secretgenerator.mittwald.de', secrets(NAME)),
    ...forEach('Password Certificate RSAKey SSHKey', 'secretgen.k14s.io', secrets(NAME)),
    ...forEach(
      'ClusterPolicy Policy',
      'kyverno.io',
      everywhere(secrets('{spec.rules.*.generate.name}')),
      everywhere(configMaps('{spec.rules.*.generate.name}')),
    ),

    'KafkaUser.kafka.strimzi.io': [secrets(NAME)],
    'Kafka.kafka.strimzi.io': [secrets(`${NAME}-cluster-ca*`, `${NAME}-clients-ca*`)],
    'RabbitmqCluster.rabbitmq.com': [secrets(`${NAME}-default-user`, `${NAME}-erlang-cookie`)],
    'User.rabbitmq.com': [secrets(`${NAME}-user-credentials`)],
    'ObjectBucketClaim.objectbucket.io': [secrets(NAME), configMaps(NAME)],
    'BucketAccess.objectstorage.k8s.io': [secrets('{spec.credentialsSecretName}')],
    'CephObjectStoreUser.ceph.rook.io': [secrets(`rook-ceph-object-user-{spec.store}-${NAME}`)],
    'Cluster.postgresql.cnpg.io': [
      secrets(...['app', 'superuser', 'ca', 'server', 'replication'].map((role) => `${NAME}-${role}`)),
      { kind: 'ServiceAccount', names: [NAME] },
    ],
    'PostgresCluster.postgres-operator.crunchydata.com': [secrets(`${NAME}-pguser-*`, `${NAME}-cluster-cert`)],
    'postgresql.acid.zalan.do': [secrets(`*.${NAME}.credentials.postgresql.acid.zalan.do`)],
    'MariaDB.k8s.mariadb.com': [
      { ...secrets('{spec.rootPasswordSecretKeyRef.name}'), when: ['spec.rootPasswordSecretKeyRef.generate'] },
      { ...secrets('{spec.passwordSecretKeyRef.name}'), when: ['spec.passwordSecretKeyRef.generate'] },
      secrets('{spec.connection.secretName}'),
    ],
    'Connection.k8s.mariadb.com': [secrets('{spec.secretName|metadata.name}')],
    'MongoDBCommunity.mongodbcommunity.mongodb.com': [
      secrets('{spec.users.*.connectionStringSecretName}', `${NAME}-{spec.users.*.db}-*`, `${NAME}-admin-*`),
    ],
    'Elasticsearch.elasticsearch.k8s.elastic.co': [secrets(`${NAME}-es-*`)],
    'Kibana.kibana.k8s.elastic.co': [secrets(`${NAME}-kb-*`)],
    'Keycloak.k8s.keycloak.org': [secrets(`${NAME}-initial-admin`)],
    'Terraform.infra.contrib.fluxcd.io': [secrets('{spec.writeOutputsToSecret.name}')],

    'HelmRelease.helm.toolkit.fluxcd.io': [
      { kind: 'Namespace', names: ['{spec.targetNamespace}'], when: ['spec.install.createNamespace'] },
    ],
    'SubnamespaceAnchor.hnc.x-k8s.io': [{ kind: 'Namespace', names: [NAME] }],
    ...forEach('Project ProjectRequest', 'project.openshift.io', { kind: 'Namespace', names: [NAME] }),
  };
}
