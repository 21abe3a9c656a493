"""Questions asked with the measure: one module for each, named after its public function."""
