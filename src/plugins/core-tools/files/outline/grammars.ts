// For each language, its parser and the kinds of node that define something.
import type { Parser, SyntaxNode } from '@lezer/common';
import type { Language } from './languages.ts';

/** The nodes that spell the name which a node defines, with its owner's first. Nothing if it is not worth listing. */
type NameFinder = (node: SyntaxNode) => SyntaxNode | (SyntaxNode | null | undefined)[] | null | undefined;

export interface Grammar {
  parser: Parser;
  names: Record<string, NameFinder>;
  /** Words that would mislead the parser, which it gets as blanks. */
  ignored?: RegExp;
}

function childrenOf(node: SyntaxNode | null): SyntaxNode[] {
  const children: SyntaxNode[] = [];
  for (let child = node?.firstChild; child; child = child.nextSibling) children.push(child);
  return children;
}

function childOf(node: SyntaxNode | null, kind: RegExp): SyntaxNode | undefined {
  for (let child = node?.firstChild; child; child = child.nextSibling) if (kind.test(child.name)) return child;
  return undefined;
}

function descendantOf(node: SyntaxNode | null | undefined, kind: string): SyntaxNode | undefined {
  if (!node || node.name === kind) return node ?? undefined;
  return childrenOf(node)
    .values()
    .map((child) => descendantOf(child, kind))
    .find(Boolean);
}

/** Each of these kinds of node is named by its first child of the kind `name`. */
function namedBy(name: RegExp, kinds: string, when: (node: SyntaxNode) => unknown = () => true): Grammar['names'] {
  const find: NameFinder = (node) => (when(node) ? childOf(node, name) : undefined);
  return Object.fromEntries(kinds.split(' ').map((kind) => [kind, find]));
}

function isAtTop({ parent }: SyntaxNode): boolean {
  return !parent?.parent || (/^(Export|Ambient)Declaration$|Decl$|^SpecList$/.test(parent.name) && isAtTop(parent));
}

const holdsFunction = (node: SyntaxNode | null): boolean =>
  childOf(node, /^(ArrowFunction|FunctionExpression|ClassExpression|Block)$/) !== undefined;

async function script(dialect: string): Promise<Grammar> {
  const member = /PropertyDefinition$|^String$/;
  return {
    parser: (await import('@lezer/javascript')).parser.configure({ dialect }),
    names: {
      ...namedBy(/^VariableDefinition$/, 'FunctionDeclaration AmbientFunctionDeclaration FunctionExpression'),
      ...namedBy(/^(Variable|Type)Definition$/, 'ClassDeclaration NamespaceDeclaration'),
      ...namedBy(/^TypeDefinition$/, 'InterfaceDeclaration EnumDeclaration TypeAliasDeclaration'),
      ...namedBy(/^VariableDefinition$/, 'VariableDeclaration', (node) => isAtTop(node) || holdsFunction(node)),
      ...namedBy(member, 'MethodDeclaration MethodType'),
      ...namedBy(member, 'PropertyDeclaration Property', holdsFunction),
      ...namedBy(/^(MemberExpression|VariableName)$/, 'AssignmentExpression', holdsFunction),
      // A test or a route, as in `test('adds', () => {})`.
      CallExpression({ lastChild: args }) {
        const title = args?.firstChild?.nextSibling;
        return title?.name === 'String' && holdsFunction(args) ? title : undefined;
      },
    },
  };
}

/** In C the name lies inside the declarators, as in `int *(*name)(void)`. */
function declared(node: SyntaxNode): SyntaxNode | undefined {
  const inner = childOf(node, /Declarator$/);
  return inner ? declared(inner) : childrenOf(node).findLast(({ name }) => /(Identifier|Name|Function)$/.test(name));
}

const declaresFunction = (node: SyntaxNode): boolean =>
  descendantOf(childOf(node, /^(Function|Pointer|Reference)Declarator$/), 'FunctionDeclarator') !== undefined;

export const GRAMMARS: Record<Exclude<Language, 'markdown'>, () => Promise<Grammar>> = {
  javascript: () => script('jsx'),
  typescript: () => script('ts'),
  tsx: () => script('ts jsx'),
  python: async () => ({
    parser: (await import('@lezer/python')).parser,
    names: {
      ...namedBy(/^VariableName$/, 'FunctionDefinition ClassDefinition TypeDefinition'),
      AssignStatement: (node) => (isAtTop(node) ? childOf(node, /^(Variable|Member)/) : undefined),
    },
  }),
  go: async () => ({
    parser: (await import('@lezer/go')).parser,
    names: {
      ...namedBy(/^DefName$/, 'FunctionDecl TypeSpec'),
      ...namedBy(/^DefName$/, 'ConstSpec VarSpec', isAtTop),
      ...namedBy(/^FieldName$/, 'MethodElem'),
      MethodDecl: (node) => [descendantOf(node.getChild('Parameters'), 'TypeName'), node.getChild('FieldName')],
    },
  }),
  rust: async () => ({
    parser: (await import('@lezer/rust')).parser,
    names: {
      ...namedBy(/^BoundIdentifier$/, 'FunctionItem ModItem ConstItem StaticItem'),
      ...namedBy(/^TypeIdentifier$/, 'StructItem EnumItem UnionItem TraitItem TypeItem'),
      ...namedBy(/^Identifier$/, 'MacroDefinition DeclarativeMacroItem'),
      ImplItem(node) {
        const type = childrenOf(node).findLast(({ name }) => /Type(Identifier)?$/.test(name));
        return descendantOf(type, 'TypeIdentifier') ?? type;
      },
    },
  }),
  java: async () => ({
    parser: (await import('@lezer/java')).parser,
    names: {
      ...namedBy(/^Definition$/, 'ClassDeclaration InterfaceDeclaration EnumDeclaration RecordDeclaration'),
      ...namedBy(/^Definition$|^Identifier$/, 'MethodDeclaration ConstructorDeclaration AnnotationTypeDeclaration'),
    },
  }),
  cpp: async () => ({
    parser: (await import('@lezer/cpp')).parser,
    // The macro in `class API_EXPORT Name {`.
    ignored: /(?<=\b(?:class|struct) )[A-Z][A-Z\d_]+(?= (?!final\b)\w+(?: final)?\s*[:{])/g,
    names: {
      ...namedBy(/Identifier$|^TemplateType$/, 'StructSpecifier ClassSpecifier UnionSpecifier EnumSpecifier', (node) =>
        childOf(node, /^(FieldDeclaration|Enumerator)List$/),
      ),
      ...namedBy(/Identifier$/, 'NamespaceDefinition AliasDeclaration'),
      ...namedBy(/^Identifier$/, 'PreprocDirective', (node) => node.firstChild?.name === '#define'),
      FunctionDefinition: declared,
      TypeDefinition: declared,
      FieldDeclaration: (node) => (declaresFunction(node) ? declared(node) : undefined),
      Declaration: (node) => (isAtTop(node) || declaresFunction(node) ? declared(node) : undefined),
    },
  }),
  php: async () => ({
    parser: (await import('@lezer/php')).parser,
    names: namedBy(
      /^Name$/,
      'FunctionDefinition MethodDeclaration ClassDeclaration InterfaceDeclaration TraitDeclaration EnumDeclaration',
    ),
  }),
};
