/** Formulas over fields, compiled to vector loops. Start at {@link dev.oriel.stencil.Stencil}. */
module dev.oriel.stencil {
    requires transitive dev.oriel;

    exports dev.oriel.stencil;
}
