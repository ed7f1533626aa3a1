"""Long use and sudden death: `practice` soaks the controller in simulated time, and `kills` kills it."""
