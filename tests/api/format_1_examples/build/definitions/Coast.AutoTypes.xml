<Types Namespace="Coast">
  <Enum Name="Beam">
    <Value Name="Off"/>
    <Value Name="Steady"/>
    <Value Name="Flashing"/>
  </Enum>
</Types>
