<Component Name="Body" Namespace="Game" Hooks="Prediction"/>
