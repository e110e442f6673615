import type { ProfileClass } from '../../api/katalog/profiles.ts';
import type { ListName } from '../../api/katalog/resources.ts';
import type { GroupKind } from '../../kube/object.ts';
import type { Manifest } from '../../source/document.ts';
import type { Template } from '../../template/syntax.ts';
import type { Part } from './part.ts';

// A Katalog once it is loaded: one layout, with its includes read and its Motifs merged in.

export interface Input {
  readonly type: string;
  /** The import's `with` value, or else the Motif's default. */
  readonly binding: Part;
  /** The Motif's default, where a `with` template may give nothing. */
  readonly fallback?: Part;
}

/** The inputs of one import of a Motif. */
export type Inputs = ReadonlyMap<string, Input>;

export interface Declaration {
  readonly part: Part;
  /** Set when a Motif declares it. */
  readonly inputs?: Inputs;
}

export interface ResourceEntry extends Declaration {
  readonly list: ListName;
  readonly hook: 'onCreate' | 'onReconcile';
  /** The block around the entry, which may have conditions of its own. */
  readonly block: Part;
}

/** What a Katalog or a Motif does with a resource. */
export interface Recipe {
  readonly entries: readonly ResourceEntry[];
  readonly mutations: readonly Declaration[];
  readonly validations: readonly Declaration[];
  /** Declarations that only a running operator can act on. */
  readonly operatorWork: readonly Part[];
}

export interface ResourceType extends GroupKind {
  /** Empty when any version will do. */
  readonly version: string;
  /** One of Kubernetes' own kinds, whose objects are emitted as well as expanded. */
  readonly builtIn: boolean;
  readonly crd?: Manifest;
  /** The CRD again, if `crdFile` names it. Such a CRD is not emitted. */
  readonly crdFile?: Manifest;
}

/** One member of `spec.crds`. */
export interface Definition extends Recipe {
  /** The entry that first defines it. */
  readonly part: Part;
  /** That entry, and then the place where a Komposer overrides it or could. */
  readonly entryLayers: readonly Part[];
  readonly type: ResourceType;
  readonly library: Library;
  readonly normalizers: readonly Part[];
  readonly validatesFirst: boolean;
  readonly gates: readonly Part[];
  /** Lists of globs, which add up. */
  readonly allowedNamespaces: readonly Part[];
  readonly restrictedNamespaces: readonly Part[];
}

export type Profiles = ReadonlyMap<ProfileClass, ReadonlyMap<string, Part>>;

/** What all the templates and entries of a Katalog can use. */
export interface Library {
  readonly profiles: Profiles;
  /** Each note's expression. */
  readonly notes: ReadonlyMap<string, Part>;
  /** By their text, so that each is parsed once. */
  readonly templates: Map<string, Template>;
}

/** A Katalog, or the one that a Komposer puts together. */
export interface Katalog {
  readonly manifest: Manifest;
  readonly definitions: readonly Definition[];
  readonly library: Library;
  /** The Motifs that it imports. */
  readonly motifs: readonly Part[];
  /** The Katalogs that a Komposer imports. */
  readonly gathered: readonly Part[];
}
